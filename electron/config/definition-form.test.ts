import { tmpdir } from 'node:os'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import type { DefinitionForm } from '#shared/customising'
import { BUILT_IN_MODELS } from '#shared/models'
import { createContext } from './context'
import { previewDefinition } from './definition-form'
import { inStyleOf } from './writing/files'

const context = await createContext(tmpdir(), {
  env: { HOME: '/nowhere' },
  trustedFolders: [],
  models: BUILT_IN_MODELS,
})
const preview = (text: string, changes: Partial<DefinitionForm> = {}) =>
  previewDefinition(text, changes, context)

const STRICT = `---
# Kept by the platform team
name: 'reviewer'
description: Reviews code
Version:   007
model: sonnet # cheap enough

# What it may use
tools:
- Read # always
- Bash
max-turns: 3
hooks: {Stop: [{hooks: [{type: command, command: "true"}]}]}
---

Review.
`

const LOOSE = `
---
name: helper
description: Use when: things break. Examples:
<example>
user: "model: what?"
</example>
# Mine
color: #ff8800
owner: *me*
---
Help.`

test('an edit changes its own lines, and keeps comments, quotes, spellings and order', () => {
  const changes = { name: 'critic', model: 'opus', tools: 'Read, Agent(a, b)', maxTurns: '9', effort: 'low' }
  const { text, otherKeys, problems } = preview(STRICT, { ...changes, prompt: 'Be harsh.' })
  expect(text).toBe(
    STRICT.replace('reviewer', 'critic')
      .replace('sonnet', 'opus')
      .replace('- Bash', '- Agent(a, b)')
      .replace('turns: 3', 'turns: 9')
      .replace('---\n\nReview.', 'effort: low\n---\n\nBe harsh.'),
  )
  expect(otherKeys).toEqual(['Version', 'hooks'])
  expect(problems).toMatchObject([{ line: 5, severity: 'warning' }])
  expect(preview(STRICT, { model: '' }).text).toBe(STRICT.replace(/model.*\n/, ''))
  expect(preview(STRICT, { tools: 'none' }).text).toContain('tools: []\nmax-turns')
})

test('frontmatter that is not YAML is edited in place too', () => {
  expect(preview(LOOSE, { model: 'opus', color: '#000' }).text).toBe(
    LOOSE.replace('#ff8800', '"#000"').replace('*me*\n', '*me*\nmodel: opus\n'),
  )
  expect(preview(LOOSE, { description: 'Helps' }).text).toBe(
    LOOSE.replace(/Use when[^]*<\/example>/, 'Helps'),
  )
})

test('whatever is typed is read back, and changes no other field', async () => {
  const pieces = [
    'a',
    '한',
    ' ',
    '\n',
    ': ',
    ' #1',
    '---',
    '"',
    "'",
    '*',
    '[',
    'user: ',
    'model: x',
    '<example>',
    '\\',
    '\\n',
    'C:\\notes',
  ]
  const typed = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((list) => list.join('').trim())
  const key = fc.constantFrom('description', 'initialPrompt', 'prompt')
  await fc.assert(
    fc.property(fc.constantFrom(STRICT, LOOSE), key, typed, (source, key, value) => {
      expect(preview(source, { [key]: value }).form).toEqual({ ...preview(source).form, [key]: value })
    }),
    { numRuns: 100 },
  )
})

test("a path in a description stays a path, and Claude Code's escapes stay line breaks", () => {
  const read = (written: string) => preview(`---\nname: a\ndescription: ${written}\n---\n`).form?.description
  expect(read(String.raw`Files C:\notes and src\new`)).toBe(String.raw`Files C:\notes and src\new`)
  expect(read(String.raw`For C:\notes:\n\n<example>\nuser: hi`)).toBe('For C:\\notes:\n\n<example>\nuser: hi')
})

test('a list entry that is changed keeps its comments, and one that is removed takes them along', () => {
  const listing = (entries: string) => `---\nname: a\ndescription: b\ntools:\n${entries}---\n`
  const source = listing('  - Read # always\n  # Risky\n  - Bash(git *) # only git\n  - Glob # rarely\n')
  const edited = (tools: string) => preview(source, { tools }).text
  expect(edited('Grep, Bash(git log *), Glob')).toBe(
    source.replace('Read', 'Grep').replace('git *', 'git log *'),
  )
  expect(edited('Read, Edit, Bash(npm *), Glob')).toBe(
    source.replace('  # Risky', '  - Edit\n  # Risky').replace('git *', 'npm *'),
  )
  expect(edited('Read, Glob, Edit')).toBe(listing('  - Read # always\n  - Glob # rarely\n  - Edit\n'))
  expect(preview(source.replaceAll('  ', '\t'), { tools: 'Grep' }).text).toBe(listing('  - Grep # always\n'))
})

test('an edit that would reach other keys is refused', () => {
  const anchored = '---\nname: &n a\ndescription: *n\n---\n'
  expect(() => preview(anchored, { name: 'b' })).toThrow('Edit the source')
  expect(() => preview('---\n{name: a, description: b}\n---\n', { name: 'b' })).toThrow('Edit the source')
  expect(preview('---\nname: a\n').form).toBeNull()
})

test('a fault names its field', () => {
  expect(preview('', { name: 'a:b' })).toMatchObject({
    name: null,
    problems: [{ key: 'name', line: 2 }, { key: 'description' }],
  })
})

test('line ends and the byte-order mark come back, even where they are mixed', () => {
  expect(inStyleOf('\ufeffa\r\nb\r\n', 'a\nx\nb\n')).toBe('\ufeffa\r\nx\r\nb\r\n')
  expect(inStyleOf('a\r\nb\nc\rd', 'a\nx\nb\nc\nd')).toBe('a\r\nx\r\nb\nc\rd')
})
