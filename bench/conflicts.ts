import { readdirSync, readFileSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import type { Session } from '#shared/sessions'
import { spawnTreeline } from '#testing/treeline'
import { sh } from '#testing/worktrees'
import { call, say } from '../electron/demo/script'
import { show, showTimes, time } from './report'
import { processorSeconds } from './sessions/processes'

// npm run bench:conflicts [-- WORKTREES FILES]. Watches and processor time are read from /proc.

const WORKTREES = Number(process.argv[4] ?? 20)
const FILES = Number(process.argv[5] ?? 10_000)
const ROUNDS = 10
const TARGET_MS = 5000
const QUIET_SECONDS = 3
const IDLE_SECONDS = 20

const pathOf = (file: number): string => `src/${file % 40}/${file % 1000}/${file}.txt`
const text = (file: number): string => `A line of file ${file}.\n`.repeat(50)
/** Each worktree changes ten files of its own, and its own line of one that all change. */
const shared = (own?: number): string =>
  Array.from({ length: WORKTREES * 4 }, (_, line) => `${line}${line / 4 === own ? ' changed' : ''}\n`).join(
    '',
  )
const ownFile = (worktree: number, nth: number): string => pathOf(worktree * 10 + nth)

const treeline = await spawnTreeline({
  files: {
    ...Object.fromEntries(Array.from({ length: FILES }, (_, file) => [pathOf(file), text(file)])),
    'shared.txt': shared(),
  },
  script: ({ lastUserText }) => {
    const path = /Overwrite (\S+)/.exec(lastUserText)?.[1]
    return path ? call('Bash', { command: `echo agent > ${path}` }) : say('Done.')
  },
})
const { client } = treeline

/** From the start of a change until a client hears that the session conflicts in the file. */
async function timeConflict({ id }: Session, path: string, change: () => Promise<unknown>): Promise<number> {
  const shown = Promise.withResolvers<undefined>()
  const stopListening = client.on('change', ({ sessions }) => {
    const conflicts = sessions.find((each) => each.id === id)?.conflicts
    if (conflicts?.some(({ paths }) => paths.includes(path))) shown.resolve(undefined)
  })
  const elapsed = await time(() => Promise.all([change(), shown.promise]))
  stopListening()
  return elapsed
}

/** Of the programs that the process has started and seen end. Any git adds to it. */
function childPageFaults(pid: number): number {
  return Number(readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ')[8])
}

function watchesOf(pid: number): number {
  const infos = readdirSync(`/proc/${pid}/fdinfo`).map((fd) =>
    readFileSync(`/proc/${pid}/fdinfo/${fd}`, 'utf8'),
  )
  return infos.join('').match(/^inotify /gm)?.length ?? 0
}

try {
  const { pid } = await client.call('status', {})
  const quiet = async (): Promise<void> => {
    let last
    while (last !== childPageFaults(pid)) {
      last = childPageFaults(pid)
      await delay(QUIET_SECONDS * 1000)
    }
  }
  const sessions: Session[] = []
  for (let at = 0; at < WORKTREES; at++) {
    const session = await treeline.run('Start', { worktree: `w${at}`, permissionMode: 'bypassPermissions' })
    await writeFile(join(session.cwd, 'shared.txt'), shared(at))
    for (let nth = 0; nth < 10; nth++) await writeFile(join(session.cwd, ownFile(at, nth)), `${at}\n`)
    sessions.push(session)
  }
  await client.call('overview.subscribe', {})

  const ways: Record<string, (path: string, other: Session) => Promise<unknown>> = {
    'An agent’s command': (path, { id }) => client.call('agents.send', { id, text: `Overwrite ${path}` }),
    'An edit by hand': (path, { cwd }) => writeFile(join(cwd, path), 'by hand\n'),
    'A commit to the target': (path) => sh(treeline, `echo target > ${path}; git commit -qm Target ${path}`),
  }
  for (const [nth, [name, change]] of Object.entries(ways).entries()) {
    const times: number[] = []
    for (const [at, session] of sessions.entries()) {
      const other = sessions[at + 1]
      if (!other || at === ROUNDS) break
      await quiet()
      const path = ownFile(at, nth)
      times.push(await timeConflict(session, path, () => change(path, other)))
    }
    showTimes(name, times, TARGET_MS)
  }

  await quiet()
  const before = { faults: childPageFaults(pid), seconds: processorSeconds([pid]) }
  await delay(IDLE_SECONDS * 1000)
  const ranNothing = childPageFaults(pid) === before.faults
  show(`Programs run in ${IDLE_SECONDS} idle seconds`, ranNothing ? 'none' : 'some', {
    text: 'none',
    isMet: ranNothing,
  })
  show('Processor time meanwhile', `${(processorSeconds([pid]) - before.seconds).toFixed(2)} s`)
  show('Folders watched', String(watchesOf(pid)))
} finally {
  await treeline.close()
}
