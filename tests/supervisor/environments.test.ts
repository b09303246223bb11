import { execFileSync, spawnSync } from 'node:child_process'
import { readdirSync, readFileSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, test } from 'vitest'
import { heard, held, nextItem, resultsOf } from '#testing/probes'
import { CHECKOUT } from '#testing/sandbox'
import type { TestTreeline } from '#testing/treeline'
import { prepareSandbox, spawnTreeline, startTreeline } from '#testing/vitest'
import { readAddress } from '../../electron/client/address'
import { dataFolderOf } from '../../electron/client/data-folder'
import { SCRIPTED_KEY } from '../../electron/demo/sandbox'
import { attempts, call, say } from '../../electron/demo/script'

const STAGING = 'postgres://app:hunter2@staging'
const echo = call('Bash', { command: 'echo "$DATABASE_URL/$REGION/$ONLY_THEIRS"' })
const THEIRS = { DATABASE_URL: 'production', ONLY_THEIRS: 'yes' }

async function startFrom(treeline: TestTreeline, variables: Record<string, string>): Promise<string> {
  const sessions = [{ cwd: treeline.project, prompt: 'GO', allowedTools: ['Bash'] }]
  const env = { ...treeline.env, ...variables }
  return (await treeline.client.call('sessions.create', { sessions, env }))[0]!.id
}

async function outputs(treeline: TestTreeline, id: string): Promise<string[]> {
  expect((await treeline.settled(id)).state).toBe('completed')
  return (await resultsOf(treeline, id)).map(([, text]) => text.trim())
}

function shownByPs(pids: number[]): string {
  return execFileSync('ps', ['eww', '-p', pids.join()], { encoding: 'utf8' })
}

test('the keeper gives a session its environment and key back, and no process or file shows them', async () => {
  const lost = held(say('never'))
  const treeline = await spawnTreeline({
    key: false,
    env: { ...THEIRS, ANTHROPIC_AUTH_TOKEN: 'token-of-the-starter', GH_TOKEN: 'hush' },
    scenes: { GO: [attempts(lost.step, echo)] },
  })
  const own = { ANTHROPIC_API_KEY: SCRIPTED_KEY, ANTHROPIC_AUTH_TOKEN: '', ONLY_THEIRS: '' }
  const id = await startFrom(treeline, { ...own, DATABASE_URL: STAGING, CLAUDE_DB: STAGING })
  await lost.reached
  process.kill((await treeline.client.call('status', {})).pid, 'SIGKILL')
  // A client that comes first must leave the start to the keeper.
  expect((await treeline.cli(['wait', id])).exitCode).toBe(0)
  expect(heard(treeline, 'GO')).toContain(`${STAGING}//`)

  const { pid, workers } = JSON.parse((await treeline.cli(['status', '--json'])).stdout)
  const { keeper } = (await readAddress(dataFolderOf(treeline.env)))!
  const shown = shownByPs([pid, keeper, ...workers.map((worker: { pid: number }) => worker.pid)])
  expect(shown.match(/ HOME=/g)!.length).toBeGreaterThanOrEqual(3)
  expect(shown).not.toMatch(/sk-ant|token-of|hush|production|hunter2/)
})

test('a supervisor that is started with the key in its environment refuses, and makes no database', async () => {
  const { env } = await prepareSandbox()
  const { status, stderr } = spawnSync(process.execPath, [join(CHECKOUT, 'out/node/supervisor.js')], { env })
  expect([status, String(stderr)]).toEqual([1, expect.stringContaining('treeline shutdown')])
  expect(existsSync(dataFolderOf(env).database)).toBe(false)
})

test('with the keeper gone, a session names what it lacks, and each way forward works', async () => {
  const first = held(echo)
  const treeline = await spawnTreeline({ env: { REGION: 'eu' }, scenes: { GO: [first.step] } })
  const ids: string[] = []
  for (const TERM_SESSION_ID of 'abcd')
    ids.push(await startFrom(treeline, { DATABASE_URL: STAGING, CLAUDE_DB: STAGING, TERM_SESSION_ID }))
  Object.assign(treeline.env, THEIRS)
  await treeline.restart({ kill: true })
  await expect.poll(() => treeline.inbox()).toHaveLength(4)
  // The question outlasts another restart, and is not asked twice.
  await treeline.restart()
  first.open()
  expect((await nextItem(treeline, 'budget')).input.names).toEqual(['CLAUDE_DB', 'DATABASE_URL'])
  expect(await treeline.cli(['wait', ids[0]!])).toMatchObject({
    exitCode: 3,
    stderr: expect.stringMatching(/CLAUDE_DB and DATABASE_URL[^]*allow --env/),
  })
  for (const name of readdirSync(treeline.dataFolder).filter((each) => /\.(db|db-wal|json|log)$/.test(each)))
    expect(readFileSync(join(treeline.dataFolder, name)).includes('hunter2')).toBe(false)

  const items = await treeline.inbox()
  const [sent, without, replaced, stopped] = ids.map((id) => items.find((item) => item.sessionId === id)!)
  await treeline.cli(['send', sent!.sessionId, 'From the wrong shell'])
  expect(await treeline.inbox()).toHaveLength(4)
  await treeline.cli(['send', sent!.sessionId, 'Go on'], {
    env: { DATABASE_URL: STAGING, CLAUDE_DB: STAGING },
  })
  await treeline.cli(['allow', without!.id])
  await treeline.cli(['allow', '--env', replaced!.id], { env: { DATABASE_URL: 'rotated', REGION: 'us' } })
  await treeline.cli(['deny', stopped!.id])
  expect(await Promise.all(ids.slice(0, 3).map((id) => outputs(treeline, id)))).toEqual([
    [`${STAGING}/eu/`],
    ['/eu/'],
    ['rotated/eu/'],
  ])
  expect(await treeline.settled(stopped!.sessionId)).toMatchObject({ result: 'Stopped by the user.' })
})

test("a session from before fingerprints resumes with the profile's variables, not the starter's", async () => {
  const first = held(echo)
  const treeline = await startTreeline({
    homeFiles: { '.bash_profile': 'export REGION=home\n' },
    scenes: { GO: [first.step] },
  })
  const id = await startFrom(treeline, { DATABASE_URL: STAGING })
  await treeline.stop()
  new Sqlite(join(treeline.dataFolder, 'treeline.db')).exec('DELETE FROM fingerprints').close()
  Object.assign(treeline.env, THEIRS)
  await treeline.restart()
  first.open()
  expect(await outputs(treeline, id)).toEqual(['/home/'])
})

test("the window's sessions get the login shell's variables and functions whole", async () => {
  const profile = String.raw`echo 'NOISE=welcome'
    greet () {
      echo "hi $1"
    }
    export -f greet
    export LINES_OF_KEY=$'one\n\nA=two\n' COLOURED=$'\e[1m굵게'
    unset DROPPED
    tail --pid=$PPID -f /dev/null &`
  const command =
    'greet you; printf "%q\\n" "$LINES_OF_KEY" "$COLOURED" "$A$NOISE$DROPPED$DISABLE_AUTO_UPDATE"'
  const treeline = await spawnTreeline({
    env: { DROPPED: 'yes' },
    homeFiles: { '.bash_profile': profile },
    scenes: { GO: [call('Bash', { command })] },
  })
  const sessions = [{ cwd: treeline.project, prompt: 'GO', permissionMode: 'bypassPermissions' as const }]
  const { id } = (await treeline.client.call('sessions.create', { sessions }))[0]!
  expect(await outputs(treeline, id)).toEqual([
    ['hi you', String.raw`$'one\n\nA=two\n'`, String.raw`$'\E[1m굵게'`, "''"].join('\n'),
  ])
})

test("a secret in a server's JSON reaches that server alone, is not stored, and is asked for when lost", async () => {
  const look = call('Bash', { command: 'env | grep -c hunter' })
  const treeline = await spawnTreeline({ scenes: { GO: [look, say('Once.'), look] } })
  const server = (name: string) => ({
    [name]: {
      command: 'bash',
      args: ['-c', `printenv PASSWORD >> ${name}.txt`],
      env: { PASSWORD: `hunter2-${name}` },
    },
  })
  const given = () =>
    ['wide', 'own'].map((name) => readFileSync(join(treeline.project, `${name}.txt`), 'utf8'))
  const { id } = await treeline.run('GO', {
    mcpConfigs: [JSON.stringify({ mcpServers: server('wide') })],
    agents: { boss: { description: 'Leads.', prompt: 'Lead.', mcpServers: [server('own')] } },
    agent: 'boss',
    permissionMode: 'bypassPermissions',
  })
  expect(given()).toEqual(['hunter2-wide\n', 'hunter2-own\n'])

  await treeline.restart()
  await treeline.cli(['send', id, 'Again'])
  const item = await nextItem(treeline, 'budget')
  const env = { TREELINE_MCP_OWN_PASSWORD: 'hunter2-own', TREELINE_MCP_WIDE_PASSWORD: 'hunter2-wide' }
  expect(item.input.names).toEqual(Object.keys(env))
  await treeline.cli(['allow', item.id], { env })
  expect((await outputs(treeline, id)).map((text) => /^\d+$/m.exec(text)?.[0])).toEqual(['0', '0'])
  expect(given()).toEqual(['hunter2-wide\n'.repeat(2), 'hunter2-own\n'.repeat(2)])
  for (const name of readdirSync(treeline.dataFolder).filter((each) => /\.(db|db-wal|json|log)$/.test(each)))
    expect(readFileSync(join(treeline.dataFolder, name)).includes('hunter2')).toBe(false)
})
