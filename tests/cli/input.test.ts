import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import { expect, onTestFinished, test } from 'vitest'
import { attachmentsOf } from '#shared/attachments'
import { heard, held } from '#testing/probes'
import { CHECKOUT } from '#testing/sandbox'
import { startTreeline } from '#testing/vitest'
import type { TestTreeline } from '#testing/treeline'
import { say } from '../../electron/demo/script'

/** Runs a line of shell, in which `treeline` is the command. Its own input stays open. */
function shell({ project, env }: TestTreeline, line: string) {
  const treeline = `treeline() { "${process.execPath}" "${join(CHECKOUT, 'bin/treeline.mjs')}" "$@"; }`
  const child = execa('bash', ['-c', `${treeline}; ${line}`], {
    cwd: project,
    env,
    extendEnv: false,
    reject: false,
  })
  onTestFinished(() => void child.stdin.end())
  let said = ''
  child.stderr.on('data', (text) => (said += text))
  return { child, said: () => said }
}

test('piped or redirected text reaches the model as text, or is refused with its cause', async () => {
  const treeline = await startTreeline({
    files: {
      'wide.diff': Buffer.from('\ufeff+한글 @notes.txt\r\n', 'utf16le'),
      'notes.txt': 'not asked for',
      '.claude/commands/review.md': 'REVIEW $ARGUMENTS',
    },
    scenes: { FILE: [], ALONE: [], BATCH: [], REVIEW: [] },
  })
  const run = async (line: string) => await shell(treeline, line).child
  const { id } = JSON.parse((await run('treeline run --json FILE < wide.diff')).stdout)
  expect(heard(treeline, 'FILE')).toContain('<attached-file name="stdin">\n+한글 @notes.txt')
  expect(JSON.stringify(treeline.model.requests)).not.toContain('not asked for')
  await run(`echo second | treeline send ${id} More`)
  await treeline.settled(id)
  expect(heard(treeline, 'FILE')).toContain('second')
  expect((await run(`treeline logs ${id}`)).stdout).toContain('More\n  Attached: stdin')
  const { files } = await treeline.client.call('sessions.export', { id, folder: treeline.root, format: 'md' })
  expect(await readFile(files[0]!, 'utf8')).toContain('> More\n\n**Attached** stdin\n\n```\nsecond\n```')

  // Attached files last through an export, an import and a continuation, even those of a message with no text.
  const { client, root } = treeline
  await client.call('agents.send', {
    id,
    text: '',
    attachments: [{ kind: 'text', name: 'a.md', text: 'alone' }],
  })
  await treeline.settled(id)
  await client.call('sessions.export', { id, folder: `${root}/out` })
  await client.call('import.run', { path: `${root}/out` })
  const [imported] = (await client.call('archive.list', { filter: { source: 'claude-code' } })).sessions
  const continued = await client.call('sessions.continue', {
    id: imported!.id,
    text: 'On',
    env: treeline.env,
  })
  for (const session of [imported!, continued]) {
    const entries = await treeline.transcript(session.id)
    expect(entries.flatMap((entry) => (entry.kind === 'message' ? attachmentsOf(entry) : []))).toMatchObject([
      { name: 'stdin' },
      { name: 'stdin', text: expect.stringMatching(/^second\n?$/) },
      { name: 'a.md', text: 'alone' },
    ])
  }

  await run('echo the diff | treeline run /review')
  expect(heard(treeline, 'REVIEW')).toContain('REVIEW the diff')

  expect((await run('echo ALONE | treeline run')).exitCode).toBe(0)
  expect(heard(treeline, 'ALONE')).not.toContain('attached-file')
  expect((await run(`echo '{"prompt":"BATCH"}' | treeline run --batch /dev/stdin`)).exitCode).toBe(0)
  expect((await run('echo left | { treeline run --bg --no-stdin GO >&2; cat; }')).stdout).toBe('left')

  expect(await run('yes | treeline run GO')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('250 kB'),
  })
  expect(await run(String.raw`printf 'a\0b' | treeline run GO`)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('not text'),
  })
})

test('a pipe may stand for a batch or an MCP configuration, within the limit', async () => {
  const treeline = await startTreeline({ homeFiles: { 'api/a.txt': '' } })
  const run = async (line: string) => await shell(treeline, line).child
  const [started, flooded, configured] = await Promise.all([
    run(`treeline run --json --no-stdin --batch <(echo '{"prompt": "Hi", "cwd": "~/api"}')`),
    run('head -c 40000000 /dev/zero | treeline run --batch /dev/stdin'),
    run(`treeline run --json --no-stdin --mcp-config <(echo '{"mcpServers": {}}') Hi`),
  ])
  expect.soft(JSON.parse(started.stdout)).toMatchObject([{ cwd: join(treeline.home, 'api') }])
  expect.soft(flooded.stderr).toContain('over the limit of 32 MB')
  expect.soft(JSON.parse(configured.stdout)).toMatchObject({ state: 'completed' })
})

test('a slow command is waited for, a silent caller is not, and input that comes late fails', async () => {
  const reply = held(say('Fine.'))
  const treeline = await startTreeline({ scenes: { SLOW: [], SILENT: [], LATE: [reply.step] } })
  const slow = shell(treeline, 'head -1 | treeline run SLOW')
  const silent = shell(treeline, 'treeline run SILENT')
  const late = shell(treeline, 'treeline run LATE')

  expect(await silent.child).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('left unread') })
  await reply.reached
  late.child.stdin.write('the diff\n')
  await expect.poll(late.said).toContain('too late')
  reply.open()
  expect((await late.child).exitCode).toBe(1)

  await expect.poll(slow.said).toContain('Waiting for standard input')
  slow.child.stdin.write('at last\n')
  expect((await slow.child).exitCode).toBe(0)
  expect(heard(treeline, 'SLOW')).toContain('at last')
})
