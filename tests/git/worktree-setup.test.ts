import { existsSync } from 'node:fs'
import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { heard, spawn } from '#testing/probes'
import type { TestTreeline } from '#testing/treeline'
import { startScriptedAgent, startTreeline } from '#testing/vitest'
import { calls, type Step } from '../../electron/demo/script'
import { bash, bypass } from '#testing/worktrees'

function withSetup(worktree: object, scenes: Record<string, Step[]> = {}) {
  const files = { '.gitignore': 'deps/\n', '.claude/settings.json': JSON.stringify({ worktree }) }
  return startTreeline({ files, scenes })
}

const trust = ({ client, project }: TestTreeline) => client.call('folders.trust', { path: project })
const notices = async (treeline: TestTreeline, id: string) =>
  (await treeline.transcript(id)).flatMap((entry) => (entry.kind === 'notice' ? entry.text : [])).join('\n')

test('a trusted set-up runs once before the first step, and its ignored files are no work', async () => {
  const child = (prompt: string) => spawn(prompt, { isolation: 'worktree' })
  const treeline = await withSetup(
    { setupCommand: 'mkdir -p deps; echo installed >> deps/log' },
    {
      LOOK: [bash('cat deps/log')],
      WRITE: [bash('echo work > deps/mine')],
      LEAD: [calls(child('LOOK'), child('WRITE'))],
    },
  )
  const folder = join(treeline.project, '.claude/worktrees')
  const { id } = await treeline.run('Hello', { worktree: 'untrusted' })
  expect(await notices(treeline, id)).toContain('set-up command')
  expect(existsSync(join(folder, 'untrusted/deps'))).toBe(false)

  await trust(treeline)
  const sessions = ['Hello', 'Hello'].map((prompt) => treeline.run(prompt, { worktree: 'shared' }))
  await Promise.all([...sessions, treeline.run('LEAD', bypass)])
  expect(await readFile(join(folder, 'shared/deps/log'), 'utf8')).toBe('installed\n')
  expect(heard(treeline, 'LOOK')).toContain('installed')
  const kept = (await readdir(folder)).filter((name) => name.startsWith('agent-'))
  expect(kept.map((name) => existsSync(join(folder, name, 'deps/mine')))).toEqual([true])
})

test.each([
  [{ setupCommand: 'echo no such package >&2; exit 3' }, /exit code 3.*\nno such package/],
  [{ setupCommand: 'sleep 600', setupTimeoutSeconds: 0.2 }, /ended after 0.2 s/],
])('a set-up that fails says why, to the model too, and the agent goes on', async (setup, why) => {
  const treeline = await withSetup(setup, { Hello: [] })
  await trust(treeline)
  const { id, state } = await treeline.run('Hello', { worktree: true })
  expect(state).toBe('completed')
  expect(await notices(treeline, id)).toMatch(why)
  expect(heard(treeline, 'Hello')).toMatch(why)
})

test("an outside agent's worktree is set up before its first prompt, with no key", async () => {
  let prompts = ''
  const agent = await startScriptedAgent({
    turns: { '': (session, prompt) => session.say((prompts += prompt)) },
  })
  const settings = {
    env: { TREE: 'oak', ANTHROPIC_API_KEY: 'from-settings' },
    worktree: { setupCommand: 'echo "$TREE key=$ANTHROPIC_API_KEY."; exit 3' },
  }
  const treeline = await startTreeline({
    files: { '.claude/settings.json': JSON.stringify(settings) },
    settings: { runtimes: { scripted: agent.runtime } },
  })
  await trust(treeline)
  await treeline.run('Hello', { worktree: true, runtime: 'scripted' })
  expect(prompts).toMatch(/exit code 3.*\noak key=\./)
})

test('stopping the agent ends its set-up, which runs again on resuming', async () => {
  const treeline = await withSetup({ setupCommand: '[ -e pid ] || { echo $$ > pid; exec sleep 600; }' })
  await trust(treeline)
  const { id, cwd } = await treeline.start('Hello', { worktree: true })
  const pid = () => readFile(join(cwd, 'pid'), 'utf8').then(Number, () => 0)
  await expect.poll(pid).toBeGreaterThan(0)
  await treeline.client.call('agents.stop', { id })
  const stopped = await pid()
  expect(() => process.kill(stopped, 0)).toThrow('ESRCH')

  await treeline.client.call('agents.send', { id, text: 'Go on' })
  await treeline.settled(id)
  expect(await notices(treeline, id)).toContain('The worktree is set up.')
})
