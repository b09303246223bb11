import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { DEPTH, HOOK_SCRIPT, terminalHooksIn, withHook, withoutHook } from './terminal-hook'

const COMMAND = `sh '/data/${HOOK_SCRIPT}'`
const OWN = { hooks: [{ type: 'command', command: COMMAND, timeout: 604_800 }] }
const THEIRS = { matcher: 'Bash', hooks: [{ type: 'command', command: 'say 허가 "$&"' }] }

function expectRoundTrip(settings: string) {
  const { text, depth } = withHook(settings, COMMAND)
  const [before, after] = [settings, text].map((each) => JSON.parse(each.replace('\ufeff', '')))
  const PermissionRequest = [...(before.hooks?.PermissionRequest ?? []), OWN]
  expect(after).toEqual({ ...before, hooks: { ...before.hooks, PermissionRequest } })
  expect(terminalHooksIn(text)).toEqual([COMMAND])
  expect(withoutHook(text, depth)).toBe(settings)
}

test('adding the hook and taking it out gives back every byte, however the file is laid out', async () => {
  const hooks = [{}, { Stop: [THEIRS] }, { PermissionRequest: [] }, { PermissionRequest: [THEIRS], Stop: [] }]
  const contents = [
    {},
    { model: 'opus' },
    ...hooks.flatMap((each) => [{ hooks: each }, { hooks: each, n: 1 }]),
  ]
  const space = fc.constantFrom('', '', ' ', '\n', '\r\n', '\n\n  ', '\r\n\t', ' \n    ', '\r')
  const spaces = fc.array(space, { minLength: 60, maxLength: 60 })
  await fc.assert(
    fc.property(
      fc.constantFrom(...contents),
      fc.constantFrom('', '\ufeff'),
      spaces,
      (content, mark, gaps) => {
        let index = 0
        const token = /"(?:\\.|[^"])*"|[^"]/g
        const spaced = JSON.stringify(content).replace(token, (each) => each + gaps[index++ % gaps.length])
        expectRoundTrip(mark + spaced)
      },
    ),
    { numRuns: 2000 },
  )
})

test.each([
  ['  ', '\n'],
  ['\t', '\r\n'],
])('the entry is laid out as the file is: %j and %j', (indent, end) => {
  const layOut = (content: object) => `${JSON.stringify(content, null, indent)}\n`.replaceAll('\n', end)
  expect(withHook(layOut({ model: 'opus', hooks: {} }), COMMAND).text).toBe(
    layOut({ model: 'opus', hooks: { PermissionRequest: [OWN] } }),
  )
})

test('a file that was made for the hook goes with it, unless it has gained something', () => {
  const { text, depth } = withHook(undefined, COMMAND)
  expect(withoutHook(text, depth)).toBeUndefined()
  expect(withoutHook(text.replace('{', '{\n  "model": "opus",'), depth)).toBe('{\n  "model": "opus"\n}\n')
})

test.each(['', '\ufeff\r\n'])('the empty file %j is empty again afterwards', (settings) => {
  const { text, depth } = withHook(settings, COMMAND)
  expect(terminalHooksIn(text)).toEqual([COMMAND])
  expect(withoutHook(text, depth)).toBe(settings)
})

test("hooks that the user has put around Treeline's stay", () => {
  const settings = (...groups: object[]) => JSON.stringify({ hooks: { PermissionRequest: groups } })
  const shared = { hooks: [...OWN.hooks, ...THEIRS.hooks] }
  expect(withoutHook(settings(OWN, THEIRS, shared), DEPTH.object)).toBe(
    settings(THEIRS, { hooks: THEIRS.hooks }),
  )
})

test.each([
  ['{\n  "model": "opus",\n}', 'line 2 is not valid JSON'],
  ['{\r\n  // mine\r\n}', 'line 2 is not valid JSON'],
  ['[]', 'a set of keys and values'],
  ['{"hooks": []}', '"hooks" is not a set'],
  ['{"hooks": {"PermissionRequest": {}}}', 'is not a list'],
  ['{"hooks": {},\n"hooks": {}}', 'set twice, again on line 2'],
  ['{"disableAllHooks": true}', 'no hook would run'],
])('%j is refused, with its cause', (settings, cause) => {
  expect(() => withHook(settings, COMMAND)).toThrow(cause)
})
