import { expect, test } from 'vitest'
import { startTreeline } from '#testing/vitest'
import { call, say } from '../../electron/demo/script'
import { json, startCli } from '#testing/cli'

test('logs prints the whole of a transcript that spans several pages, in order', async () => {
  const numbers = Array.from({ length: 205 }, (_, index) => index)
  const treeline = await startTreeline({
    files: Object.fromEntries(numbers.map((number) => [`${number}.txt`, `content ${number}.`])),
    scenes: {
      Read: [
        () => ({
          calls: numbers.map((n) => ({ name: 'Read', input: { file_path: `${treeline.project}/${n}.txt` } })),
        }),
        say('All read.'),
      ],
    },
  })
  const { id } = await treeline.run('Read everything')
  const { stdout } = await treeline.cli(['logs', id])
  expect(stdout).toMatch(/Read everything.*content 0\..*All read\.\n$/s)
  expect(new Set(stdout.match(/content \d+\./g)).size).toBe(205)
  expect(await json(treeline, 'logs', id)).toEqual(await treeline.transcript(id))
})

test('logs --follow prints entries as they come, and ends with the agent', async () => {
  const { promise: hold, resolve: release } = Promise.withResolvers<void>()
  const treeline = await startTreeline({ scenes: { Slow: [{ text: 'At last.', hold }] } })
  const { id } = await treeline.start('Slow work')
  const follower = startCli(treeline, ['logs', '--follow', id])
  await expect.poll(follower.output).toContain('Slow work')
  release()
  const { exitCode, stdout } = await follower.child
  expect(exitCode).toBe(0)
  expect(stdout.match(/Slow work|At last\./g)).toEqual(['Slow work', 'At last.'])
})

test("a model's control characters are spelled out, and JSON keeps their value", async () => {
  const text = 'a\x1b]0;title\x07b\x9b2Jc\rd\u202ee\x7f'
  const treeline = await startTreeline({
    scenes: { Trick: [{ ...call('Bash', { command: `touch '${text}'` }), text }], Plain: [say(text)] },
  })
  const { id } = await treeline.run(`Trick ${text}`)
  for (const args of [
    ['run', 'Plain'],
    ['run', 'Trick'],
    ['ls'],
    ['inbox'],
    ['inbox', '--json'],
    ['logs', id],
  ]) {
    const { stdout, stderr } = await treeline.cli(args)
    expect(stdout + stderr).toContain('a\\u001b]0;title\\u0007b\\u009b2Jc')
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e/u)
  }
  expect((await json(treeline, 'run', 'Plain')).result).toBe(text)
})

test('large output arrives whole on a pipe, and a reader that leaves early causes no error', async () => {
  const text = `${'x'.repeat(999)}\n`.repeat(300).trim()
  const treeline = await startTreeline()
  const { id } = await treeline.run(text)
  const entries = await json(treeline, 'logs', id)
  expect(entries).toEqual(await treeline.transcript(id))

  const { child } = startCli(treeline, ['logs', id])
  child.stdout.once('data', () => child.stdout.destroy())
  expect(await child).toMatchObject({ exitCode: 0, stderr: '' })
})
