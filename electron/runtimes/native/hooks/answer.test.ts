import { expect, test } from 'vitest'
import type { HookEvent } from '#shared/definitions'
import { word } from '#shared/language/coded'
import { textOf } from '#shared/transcript'
import { readAnswer } from './answer'
import { replacedContent } from './tool-response'

function read(event: HookEvent, printed: object | string, { exitCode = 0, ...limits }: any = {}) {
  const stdout = typeof printed === 'string' ? printed : JSON.stringify(printed)
  const hook = { event, command: 'check', source: 'settings.json' }
  const run = readAnswer(hook, { outcome: 'exited', exitCode, stdout, stderr: '' }, limits)
  return { ...run, problems: run.problems.map((problem) => word(problem)) }
}
const specific = (fields: object) => ({ hookSpecificOutput: fields })

test.each<[object | string, string]>([
  [{ permissionDecision: 'deny' }, 'belongs in hookSpecificOutput'],
  [{ permission_decision: 'Deny' }, 'as "permissionDecision"'],
  [{ hook_specific_output: { permissionDecision: 'deny' } }, 'as "hookSpecificOutput"'],
  [{ decision: { behavior: 'deny' } }, 'belongs in hookSpecificOutput'],
  [{ behavior: 'deny' }, 'not a field'],
  [specific({ decision: 'block' }), 'at the top level'],
  [specific({ permissionDecision: 'denied' }), 'a value that this field does not take'],
  ['{"decision": "block", "reason": "no "rm" here"}', 'not one valid JSON object'],
  ["{'decision': 'block'}", 'not one valid JSON object'],
  ['{"decision": "block"}\nChecked.', 'not one valid JSON object'],
  ['{"decision": "block"}\n{}', 'not one valid JSON object'],
])('the miswritten denial %j blocks, and is flagged', (printed, problem) => {
  expect(read('PreToolUse', printed)).toMatchObject({
    outcome: 'blocked',
    problems: [expect.stringContaining(problem)],
  })
})

test.each<[HookEvent, object | string, object?]>([
  ['PreToolUse', { permissionDecision: 'allow' }],
  ['PreToolUse', { updatedInput: { command: 'ls' } }],
  ['PreToolUse', { block: true }],
  ['PreToolUse', { continue: 'false' }],
  ['PreToolUse', specific({ continue: false })],
  ['PreToolUse', specific({ updatedInput: 'ls' })],
  ['PreToolUse', specific({ updatedToolOutput: 'x' })],
  ['PreToolUse', { decision: 'block' }, { isDetached: true }],
  ['PermissionRequest', specific({ decision: { updatedPermissions: [] } })],
  ['PostToolUse', { additionalContext: 'x' }],
  ['PostToolUse', specific({ updatedToolOutput: 'x' }), { isResultFinal: true }],
  ['Stop', specific({ additionalContext: 'x' })],
  ['SessionStart', { branch: 'main' }],
  ['SessionStart', '', { exitCode: 2 }],
  ['PreToolUse', 'Blocked.', { exitCode: 1 }],
  ['UserPromptSubmit', '', { exitCode: 127 }],
  ['UserPromptSubmit', { decision: 'ask' }],
  ['SubagentStart', { decision: 'block' }],
])('a %s hook that answers %j does not pass as ok', (event, printed, limits) => {
  const { outcome, problems, output, answer } = read(event, printed, limits)
  expect([outcome, problems.length, answer.permission]).toEqual(['failed', 1, undefined])
  expect(output).toContain(problems[0])
})

test.each<[HookEvent, object | string]>([
  ['PreToolUse', { status: 'ok', suppressOutput: true, continue: true, decision: null }],
  ['PreToolUse', { hook_event_name: 'PreToolUse', session_id: 's', permission_mode: 'default' }],
  [
    'PreToolUse',
    specific({ hookEventName: 'PreToolUse', permissionDecision: 'ALLOW', updatedInput: { a: { b: 1 } } }),
  ],
  ['PreToolUse', 'No decision: nothing to block.'],
  ['PostToolUse', specific({ updatedToolOutput: { stdout: 'x' } })],
  ['Stop', { decision: 'approve', reason: 'Done.' }],
  ['SessionStart', 'To block, print {"decision": "block"} from a hook.'],
])('a %s hook that answers %j is not flagged', (event, printed) => {
  expect(read(event, printed)).toMatchObject({ outcome: 'ok', problems: [] })
})

test("a shell's greeting does not turn a blocked prompt into context", () => {
  expect(read('UserPromptSubmit', 'Welcome\n{"decision":"block"}').outcome).toBe('blocked')
})

const page = { content: '5\tsecret', file: { content: 'secret', startLine: 5, totalLines: 9 } }

test.each<[string, unknown, unknown, string]>([
  ['Bash', { stdout: 'secret' }, { stdout: 'out', stderr: 'err' }, 'out\nerr'],
  ['Bash', { stdout: 'secret' }, { stdout: '' }, '[A hook left no output.]'],
  ['Bash', { stdout: 'secret' }, { other: 1 }, '{"other":1}'],
  [
    'Read',
    page,
    { ...page, file: { ...page.file, content: 'x' } },
    '5\tx\n\n[There is more. Go on with offset 6.]',
  ],
  ['Read', page, { ...page, content: 'x' }, 'x'],
  ['Read', page, 'x', 'x'],
  ['Bash', { stdout: 'a\nb', isImage: false }, { stdout: 'a\nb', stderr: '' }, 'a\nb'],
  ['Read', page, { file: { content: 'x', startLine: 1, numLines: 9, totalLines: 9 } }, '1\tx'],
  [
    'Read',
    page,
    { file: { content: 'x', startLine: 8, totalLines: 9 } },
    '8\tx\n\n[There is more. Go on with offset 9.]',
  ],
  [
    'Read',
    { file: { base64: 'a' } },
    { file: { base64: 'b' } },
    '[An image is left out. It is not a PNG, JPEG, GIF or WebP image.]',
  ],
  ['Glob', { filenames: ['secret'] }, { filenames: ['a', 'b'] }, 'a\nb'],
  [
    'Grep',
    { filenames: ['secret'], content: 'secret' },
    { filenames: [], content: 'secret' },
    '[A hook left no output.]',
  ],
  ['WebFetch', { result: 'secret' }, { result: 'x' }, 'x'],
  ['mcp__s__t', [], [{ type: 'text', text: 'x' }], 'x'],
])('a %s result %j is replaced by %j', async (tool, original, updated, text) => {
  expect(textOf((await replacedContent(tool, original, updated))!)).toBe(text)
})

test.each(['Edit', 'Write'])(
  "blanking the file in a response of %s leaves the model's result as it is",
  async (tool) => {
    const response = { content: 'Updated', originalFile: 'secret', structuredPatch: [] }
    expect(await replacedContent(tool, response, { ...response, originalFile: '***' })).toBeUndefined()
  },
)
