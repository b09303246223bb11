import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { addRules } from './rule-files'

function fileWith(text: string): string {
  const folder = mkdtempSync(join(tmpdir(), 'treeline-rules-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  writeFileSync(join(folder, 'settings.json'), text)
  return join(folder, 'settings.json')
}

test('a rule joins the others, and the byte-order mark, line ends, tabs and other keys stay', async () => {
  const lines = (...allow: string[]) =>
    [
      '\ufeff{',
      '\t"모델": 1,',
      '\t"permissions": {',
      '\t\t"allow": [',
      ...allow,
      '\t\t]',
      '\t}',
      '}',
      '',
    ].join('\r\n')
  const file = fileWith(lines('\t\t\t"Read"'))
  await addRules(file, 'allow', ['Read', 'Bash(echo "a")'])
  expect(readFileSync(file, 'utf8')).toBe(lines('\t\t\t"Read",', '\t\t\t"Bash(echo \\"a\\")"'))
})

test.each(['', ' \n', '{"permissions": {"deny": []}}'])('%j gains a list', async (text) => {
  const file = fileWith(text)
  await addRules(file, 'allow', ['Read'])
  expect(JSON.parse(readFileSync(file, 'utf8')).permissions.allow).toEqual(['Read'])
})

test.each(['{"permissions": ', '{"permissions": {"allow": "Read"}}', '[]'])(
  '%j is refused by name and left alone',
  async (text) => {
    const file = fileWith(text)
    await expect(addRules(file, 'allow', ['Read'])).rejects.toThrow(file)
    expect(readFileSync(file, 'utf8')).toBe(text)
  },
)
