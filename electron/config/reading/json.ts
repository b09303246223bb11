import { findNodeAtLocation, parseTree, printParseErrorCode, visit, type Node } from 'jsonc-parser'
import { problemAt, type Problem } from '#shared/definitions'
import { unlessThrown } from '#shared/errors'
import { coded, type Coded } from '#shared/language/coded'
import { Field, type KeyPath } from './field'
import { lineFinder, MEGABYTE, readText } from '../../platform/text-file'

// jsonc-parser recurses, so every call to it is guarded: thousands of nested brackets overflow the stack.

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
  consequence = coded('json.unused'),
): Field | undefined {
  // Places are found only when there is something to report, and never in a file so large that it stalls.
  const canLocate = text.length <= MEGABYTE
  const lineAt = lineFinder(text)
  let located = 0
  let tree: Node | undefined
  const lineOf = (keys: KeyPath): number | undefined => {
    if (located++ >= MAX_LOCATED) return undefined
    tree ??= unlessThrown(() => parseTree(text))
    const node = tree && findNodeAtLocation(tree, [...keys])
    return node && lineAt(node.offset)
  }
  try {
    const value: unknown = text.trim() === '' ? {} : JSON.parse(text)
    const content = new Field(value, { path, problems, lineOf: canLocate ? lineOf : undefined })
    return content.expectRecord() || value === null ? content : undefined
  } catch {
    const fault = canLocate ? firstFault(text) : undefined
    const message = fault
      ? coded('json.invalid-because', { cause: fault.cause, consequence })
      : coded('json.invalid', { consequence })
    problems.push(problemAt(path, 'error', message, fault && lineAt(fault.offset)))
    return undefined
  }
}

/** Keys that an object has twice, of which JSON keeps only the last. */
export function repeatedKeys(text: string): { key: string; line: number }[] {
  const repeated: { key: string; line: number }[] = []
  const open: Set<string>[] = []
  unlessThrown(() => {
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
  cause: Coded
}

const CAUSES: Partial<Record<ReturnType<typeof printParseErrorCode>, Coded>> = {
  CommaExpected: coded('json.comma'),
  ColonExpected: coded('json.colon'),
  CloseBraceExpected: coded('json.brace'),
  CloseBracketExpected: coded('json.bracket'),
  EndOfFileExpected: coded('json.trailing-text'),
  InvalidCommentToken: coded('json.comment'),
  InvalidEscapeCharacter: coded('json.backslash'),
  InvalidUnicode: coded('json.backslash'),
  InvalidCharacter: coded('json.tab'),
  UnexpectedEndOfString: coded('json.quote'),
  PropertyNameExpected: coded('json.key'),
  ValueExpected: coded('json.value'),
}

export function firstFault(text: string): Fault | undefined {
  let fault: Fault | undefined
  const describe = (offset: number, length: number, code: ReturnType<typeof printParseErrorCode>): Fault => {
    const token = text.slice(offset, offset + Math.min(length, 30))
    const before = text.slice(0, offset).trimEnd()
    if (/^[}\]]/.test(token) && before.endsWith(',')) {
      return { offset: before.length - 1, cause: coded('json.trailing-comma') }
    }
    const stray = coded('json.stray', { token: JSON.stringify(token) })
    return { offset, cause: CAUSES[code] ?? stray }
  }
  unlessThrown(() => {
    visit(
      text,
      { onError: (code, offset, length) => (fault ??= describe(offset, length, printParseErrorCode(code))) },
      { disallowComments: true },
    )
  })
  return fault
}
