import { mkdir, rm, symlink } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openSession, startObedient } from '#testing/contained'
import { startHost } from '#testing/host-server'
import { fileIn, firstRequest, heard, nextItem, spawn, systemOf } from '#testing/probes'
import { startScriptedAgent, startTreeline } from '#testing/vitest'
import { call, calls } from '../../electron/demo/script'

const settings = (sandbox: object) => ({ '.claude/settings.json': JSON.stringify({ sandbox }) })
const WHERE = 'sh -c "test -w ~ && echo outside || echo inside"'

test("a project's settings tighten at once, and loosen only once it is trusted", async () => {
  const treeline = await startObedient({
    files: settings({ enabled: true, excludedCommands: ['touch'], filesystem: { allowWrite: ['~/cache'] } }),
    homeFiles: { 'cache/a': '' },
  })
  const { session, bash, allow, item } = await openSession(treeline, {})
  expect(session.sandbox).toBe(true)
  expect(systemOf(firstRequest(treeline, 'START'))).toMatch(/run in a sandbox[^]*user's browser/)
  expect(await bash('sh -c "echo b > ~/cache/b"')).toBe('asked')
  expect(await allow()).toMatch(/^denied: .*sandbox blocked/)

  await treeline.client.call('folders.trust', { path: treeline.project })
  expect(await bash('sh -c "echo b > ~/cache/b"')).toMatch(/^ok/)
  expect(await bash(`touch a && ${WHERE}`)).toBe('ok: inside')
  expect(await bash('touch ~/excluded')).toBe('asked')
  expect(await item()).toMatchObject({ sandbox: 'outside' })
  expect(await allow()).toMatch(/^ok/)

  await rm(join(treeline.project, '.claude/settings.json'))
  await treeline.restart()
  expect(await bash(WHERE)).toBe('asked')
  expect(await allow()).toBe('ok: inside')
})

test('settings can forbid the way out and a host, and plan mode stays read-only', async () => {
  const treeline = await startObedient({
    homeFiles: settings({
      enabled: true,
      allowUnsandboxedCommands: false,
      network: { allowedDomains: ['localhost'], deniedDomains: ['127.0.0.1'] },
    }),
  })
  const { port, hits } = await startHost(treeline)
  const { bash, allow, item } = await openSession(treeline, {})
  expect(await bash(`curl -sS localhost:${port}`)).toMatch(/^denied/)
  expect(await item()).toMatchObject({ sandbox: 'inside', grants: [] })
  expect(await allow()).toMatch(/^denied/)
  expect(hits).toEqual([])

  const planning = await openSession(treeline, { permissionMode: 'plan' })
  expect(await planning.bash('touch planned')).toMatch(/^denied: .*[Pp]lan mode/)
  expect(await planning.make('Write', { file_path: 'planned', content: '' })).toMatch(/^denied/)
  expect(await planning.bash('test -w . || echo read-only')).toBe('ok: read-only')
  expect((await treeline.start('START', { sandbox: false })).sandbox).toBeUndefined()
})

test('a subagent in the background is contained and needs no prompt, in a worktree too', async () => {
  const treeline = await startTreeline({
    files: { 'a.txt': '' },
    scenes: {
      LEAD: [calls(spawn('NEAR', { run_in_background: true }), spawn('APART', { isolation: 'worktree' }))],
      NEAR: [call('Bash', { command: WHERE })],
      APART: [call('Bash', { command: WHERE })],
    },
  })
  expect(await treeline.run('LEAD', { sandbox: true })).toMatchObject({ state: 'completed', denials: 0 })
  expect([heard(treeline, 'NEAR'), heard(treeline, 'APART')]).toEqual(['inside', 'inside'])
})

test("a skill's command and the set-up of a subagent's worktree are contained too", async () => {
  const treeline = await startTreeline({
    files: { 'a.txt': '' },
    homeFiles: {
      '.claude/skills/where/SKILL.md': `---\ndescription: Where\n---\nIt ran !\`${WHERE}\``,
      '.claude/settings.json': JSON.stringify({ worktree: { setupCommand: `${WHERE} > set-up` } }),
    },
    scenes: {
      LEAD: [call('Skill', { skill: 'where' }), calls(spawn('APART', { isolation: 'worktree' }))],
      APART: [call('Bash', { command: 'cat set-up' })],
    },
  })
  await treeline.run('LEAD', { sandbox: true })
  expect(heard(treeline, 'LEAD', 1)).toContain('It ran inside')
  expect(heard(treeline, 'APART')).toBe('inside')
})

test('a prompt or a denial in a session without the sandbox can be run in it, once', async () => {
  const treeline = await startObedient()
  const { session, bash, make, allow, after, item } = await openSession(treeline, {})
  expect(await bash(WHERE)).toBe('asked')
  expect((await treeline.cli(['inbox'])).stdout).toMatch(/--sandboxed +# run it in the sandbox/)
  expect(await after(async () => treeline.cli(['allow', (await item()).id, '--sandboxed']))).toBe(
    'ok: inside',
  )
  expect(await bash(WHERE)).toBe('asked')
  expect(await allow()).toBe('ok: outside')

  await treeline.client.call('sessions.configure', { id: session.id, permissionMode: 'dontAsk' })
  expect(await bash(WHERE)).toMatch(/^denied/)
  expect(await allow({ sandboxed: true })).toBe('ok: inside')
  await make('Write', { file_path: 'a.txt', content: '' })
  await expect(allow({ sandboxed: true })).rejects.toThrow(/Only a command/)
})

test('without bubblewrap nothing starts, and the message and doctor name it', async () => {
  const agent = await startScriptedAgent({ turns: {} })
  const treeline = await startTreeline({
    settings: { runtimes: { scripted: agent.runtime } },
    scenes: { GO: [call('Bash', { command: 'touch ran' })] },
  })
  const bin = join(treeline.root, 'few')
  await mkdir(bin)
  await symlink(process.execPath, join(bin, 'node'))
  for (const name of ['git', 'bash', 'env', 'socat', 'nsenter'])
    await symlink(`/usr/bin/${name}`, join(bin, name))
  const env = { PATH: bin }

  const run = await treeline.cli(['run', '--sandbox', 'GO'], { env })
  expect(run.exitCode).not.toBe(0)
  expect(run.stderr).toContain('not installed: bubblewrap.')
  const { checks } = JSON.parse((await treeline.cli(['doctor', '--json'], { env })).stdout)
  // The scripted model does not know the request with which the key is tried.
  treeline.model.rejections.splice(0)
  expect(checks).toContainEqual(
    expect.objectContaining({
      check: 'sandbox',
      status: 'warning',
      detail: expect.stringContaining('bubblewrap'),
    }),
  )
  await expect(treeline.start('GO', { runtime: 'scripted', sandbox: true })).rejects.toThrow(/has no sandbox/)
  expect(await treeline.client.call('sessions.list', { all: true })).toEqual([])

  await treeline.client.call('sessions.create', {
    sessions: [{ cwd: treeline.project, prompt: 'GO' }],
    env: { ...treeline.env, ...env },
  })
  const { id } = await nextItem(treeline, 'permission')
  await expect(treeline.client.call('inbox.allow', { id, sandboxed: true })).rejects.toThrow(/bubblewrap/)
  expect(await treeline.inbox()).toHaveLength(1)
  expect(fileIn(treeline, 'ran')).toBeUndefined()
})
