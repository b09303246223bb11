import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { startTreeline } from '#testing/vitest'

test('a folder opens in the chosen programs, as an argument and without the key', async () => {
  const treeline = await startTreeline()
  const { client, project, env } = treeline
  const folder = join(project, `a "b" $(touch x) $& 한글`)
  const [program, record] = [join(project, 'my editor.cjs'), join(project, 'record.json')]
  await mkdir(folder)
  await writeFile(
    program,
    `require('fs').writeFileSync(${JSON.stringify(record)}, JSON.stringify({ args: process.argv.slice(2), cwd: process.cwd(), env: process.env }))`,
  )
  const command = `"${process.execPath}" "${program}"`
  const open = async (target: 'editor' | 'terminal', settings: object): Promise<unknown> => {
    await writeFile(join(env.TREELINE_HOME!, 'settings.json'), JSON.stringify(settings))
    await writeFile(record, '')
    await client.call('folders.open', { path: folder, target })
    await expect.poll(() => readFile(record, 'utf8')).toMatch(/}$/)
    const text = await readFile(record, 'utf8')
    expect(text).not.toContain(env.ANTHROPIC_API_KEY)
    return JSON.parse(text)
  }

  expect(await open('editor', { editorCommand: `${command} -n` })).toMatchObject({ args: ['-n', folder] })
  expect(await open('terminal', { terminalCommand: command })).toMatchObject({ args: [], cwd: folder })
  expect(await open('terminal', { terminalCommand: `${command} --dir={path}` })).toMatchObject({
    args: [`--dir=${folder}`],
  })
  await expect(open('editor', { editorCommand: 'no-such-editor' })).rejects.toThrow(
    /Could not find no-such-editor.*Settings/,
  )
  await expect(open('editor', { editorCommand: 'false' })).rejects.toThrow('false failed (exit code 1)')
})
