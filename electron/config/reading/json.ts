import { findNodeAtLocation, parseTree, printParseErrorCode, visit, type Node } from 'jsonc-parser'
import type { Problem } from '#shared/definitions'
import { Field, type KeyPath } from './field'
import { lineFinder, MEGABYTE, readText } from '../../platform/text-file'

/** Finding a value's line takes a search, so past this many faults in one file they go without. */
const MAX_LOCATED = 1000

/** The content of a JSON file, or undefined if it is absent or, as reported, unusable. */
export async function readJson(path: string, problems: Problem[]): Promise<Field | undefined> {
  const { text } = await readText(path, problems)
  return text === undefined ? undefined : parseJson(text, path, problems)
}

/** `consequence` tells the user what a syntax error costs them. An empty text is an empty object. */
export function parseJson(
  text: string,
  path: string,
  problems: Problem[],
  consequence = 'Nothing in it is used until that is corrected.',
): Field | undefined {
  // Places are found only when there is something to report, and never in a file so large that it stalls.
  const canLocate = text.length <= MEGABYTE
  const lineAt = lineFinder(text)
  let located = 0
  let tree: Node | undefined
  const lineOf = (keys: KeyPath): number | undefined => {
    if (located++ >= MAX_LOCATED) return undefined
    tree ??= unlessTooDeep(() => parseTree(text))
    const node = tree && findNodeAtLocation(tree, [...keys])
    return node && lineAt(node.offset)
  }
  try {
    const value: unknown = text.trim() === '' ? {} : JSON.parse(text)
    const content = new Field(value, { path, problems, lineOf: canLocate ? lineOf : undefined })
    return content.expectRecord() || value === null ? content : undefined
  } catch {
    const fault = canLocate ? firstFault(text) : undefined
    const message = `This is not valid JSON${fault ? `: ${fault.cause}` : ''}. ${consequence}`
    problems.push({ path, ...(fault && { line: lineAt(fault.offset) }), severity: 'error', message })
    return undefined
  }
}

/** Keys that an object has twice, of which JSON keeps only the last. */
export function repeatedKeys(text: string): { key: string; line: number }[] {
  const repeated: { key: string; line: number }[] = []
  const open: Set<string>[] = []
  unlessTooDeep(() => {
    visit(text, {
      onObjectBegin: () => void open.push(new Set()),
      onObjectEnd: () => void open.pop(),
      onObjectProperty: (key, _offset, _length, lineIndex) => {
        if (open.at(-1)?.has(key)) repeated.push({ key, line: lineIndex + 1 })
        open.at(-1)?.add(key)
      },
    })
  })
  return repeated
}

interface Fault {
  offset: number
  cause: string
}

const CAUSES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  CommaExpected: 'a comma is missing before this line',
  ColonExpected: 'a colon is missing',
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  EndOfFileExpected: 'there is text after the last closing }',
  InvalidCommentToken: 'comments are not allowed',
  InvalidEscapeCharacter: 'a backslash must be written twice',
  InvalidUnicode: 'a backslash must be written twice',
  InvalidCharacter: 'a tab inside quotes must be written as \\t',
  UnexpectedEndOfString: 'a closing quote is missing',
  PropertyNameExpected: 'a key in double quotes is missing',
  ValueExpected: 'a value is missing',
}

function firstFault(text: string): Fault | undefined {
  let fault: Fault | undefined
  const describe = (offset: number, length: number, code: ReturnType<typeof printParseErrorCode>): Fault => {
    const token = text.slice(offset, offset + Math.min(length, 30))
    const before = text.slice(0, offset).trimEnd()
    if (/^[}\]]/.test(token) && before.endsWith(',')) {
      return { offset: before.length - 1, cause: 'the last item has a comma after it' }
    }
    const stray = `${JSON.stringify(token)} is out of place (text needs straight double quotes and plain spaces)`
    return { offset, cause: CAUSES[code] ?? stray }
  }
  unlessTooDeep(() => {
    visit(
      text,
      { onError: (code, offset, length) => (fault ??= describe(offset, length, printParseErrorCode(code))) },
      { disallowComments: true },
    )
  })
  return fault
}

/** The parser recurses, so thousands of nested brackets overflow the stack. */
function unlessTooDeep<Result>(parse: () => Result): Result | undefined {
  try {
    return parse()
  } catch {
    return undefined
  }
}
