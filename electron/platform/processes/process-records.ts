import type { ChildProcess } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { readdir, readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { unlessThrown } from '#shared/errors'
import { endGroups, groupsUnder, liveProcesses, variableOf, type LiveProcess } from './process-table'

/** The variable by which a process, and all that it starts, names its record. */
export const MARK = 'TREELINE_PROCESS'

/** How far the system's idea of when a process started may be from ours. */
const CLOCK_SLACK_MS = 1500

export interface Recorded<Child> {
  child: Child
  mark: string
  /** Notes the processes that go on after the one that was started, since only Linux shows their mark. */
  follow: (processes: readonly LiveProcess[]) => void
  /** To be called once its group is gone. */
  forget: () => void
}

/**
 * A file for each process group that is running, so that what a crash leaves behind can be ended. A process id
 * alone proves nothing, since ids are reused: a process must carry the mark, or have started at the noted time.
 */
export class ProcessRecords {
  readonly folder: string
  readonly #prefix: string

  /** With `owner`, the mark of a worker, these are the records of that worker and of what it starts. */
  constructor(folder: string, owner = '') {
    this.folder = folder
    this.#prefix = owner
  }

  /** `spawn` must start a group leader with `env` added. The record comes first, so no moment is uncovered. */
  start<Child extends ChildProcess>(spawn: (env: Record<string, string>) => Child): Recorded<Child> {
    const mark = `${this.#prefix}${randomUUID().slice(-12)}_`
    const file = join(this.folder, mark)
    // On a full disk the command runs unrecorded, since it may be the very one that makes room.
    const forget = (): void => unlessThrown(() => rmSync(file, { force: true }))
    unlessThrown(() => {
      mkdirSync(this.folder, { recursive: true })
      writeFileSync(file, '')
    })
    try {
      const from = Date.now()
      const child = spawn({ [MARK]: mark })
      unlessThrown(() => writeFileSync(file, [child.pid, from, Date.now()].join(' '), { flag: 'r+' }))
      const follow = (processes: readonly LiveProcess[]): void => {
        const notes = processes.map(({ pid, startedAt }) => [pid, startedAt, startedAt].join(' '))
        unlessThrown(() => writeFileSync(file, notes.join('\n')))
      }
      return { child, mark, follow, forget }
    } catch (error) {
      forget()
      throw error
    }
  }

  /** Ends every recorded group, and those under it. */
  async endAll(): Promise<void> {
    // A worker that is still winding up may start more, such as a SessionEnd hook.
    const ended = new Set<string>()
    for (;;) {
      const names = await readdir(this.folder).catch(() => [])
      const marks = names.filter((mark) => mark.startsWith(this.#prefix) && !ended.has(mark))
      if (marks.length === 0) return
      await endGroups(await this.#groupsOf(marks))
      for (const mark of marks) ended.add(mark)
      await Promise.allSettled(marks.map((mark) => rm(join(this.folder, mark))))
    }
  }

  async #groupsOf(marks: string[]): Promise<number[]> {
    const processes = (await liveProcesses()) ?? []
    const files = await Promise.all(
      marks.map((mark) => readFile(join(this.folder, mark), 'utf8').catch(() => '')),
    )
    const notes = files.flatMap((text) => text.split('\n'))
    const carried = await Promise.all(processes.map(({ pid }) => variableOf(pid, MARK)))
    const ours = processes.filter(
      (each, index) => marks.includes(carried[index] ?? '') || notes.some((note) => isNoted(each, note)),
    )
    const groups = new Set(ours.flatMap(({ group }) => groupsUnder(group, processes)))
    // This supervisor may itself have been started from an agent's shell.
    const own = processes.find(({ pid }) => pid === process.pid)?.group
    return [...groups].filter((group) => group !== own)
  }
}

function isNoted({ pid, startedAt }: LiveProcess, note: string): boolean {
  const [noted, from = NaN, to = NaN] = note.split(' ').map(Number)
  return pid === noted && startedAt >= from - CLOCK_SLACK_MS && startedAt <= to + CLOCK_SLACK_MS
}
