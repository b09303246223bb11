import { getNodeValue, type Node } from 'jsonc-parser'
import { conflict } from '#shared/errors'
import { isRecord } from '#shared/validation'
import { firstFault, repeatedKeys } from './reading/json'
import { lineFinder } from '../platform/text-file'
import { plainText } from './writing/files'
import { append, nodeAt, remove } from './writing/json-splice'

// Treeline's own entry in Claude Code's settings. A settings file is its text, or undefined if there is none.

/** The entry is known by this name, wherever the data folder was when it was added. */
export const HOOK_SCRIPT = 'treeline-prompt-hook.sh'

const PATH = ['hooks', 'PermissionRequest']
const NEW_FILE = '{}\n'
/** Claude Code would end the hook after ten minutes, and a prompt can wait all night. */
const TIMEOUT_SECONDS = 7 * 24 * 60 * 60

/** How much of what encloses the entry was there before it. */
export const DEPTH = { nothing: 0, emptyFile: 1, object: 2, hooks: 3, list: 4 }
export type Depth = number

export function isTerminalHook(command: unknown): boolean {
  return typeof command === 'string' && command.includes(HOOK_SCRIPT)
}

/** The commands of Treeline's entries. What it throws names the cause only, for the caller to word. */
export function terminalHooksIn(settings: string | undefined): unknown[] {
  return ownHooks(checked(settings)).map(commandOf)
}

export function withHook(settings: string | undefined, command: string): { text: string; depth: Depth } {
  const text = checked(settings)
  if (nodeAt(text, ['disableAllHooks'])?.value === true) throw conflict('connect.hooksOff')
  const group = { hooks: [{ type: 'command', command, timeout: TIMEOUT_SECONDS }] }
  const [root, hooks, groups] = [0, 1, 2].map((length) => nodeAt(text, PATH.slice(0, length)))
  if (root?.type !== 'object') throw conflict('write.not-a-record')
  if (!hooks)
    return {
      text: append(text, root, { PermissionRequest: [group] }, 'hooks'),
      depth: text === settings ? DEPTH.object : settings === undefined ? DEPTH.nothing : DEPTH.emptyFile,
    }
  if (hooks.type !== 'object') throw conflict('connect.notRecord', { key: 'hooks' })
  if (!groups) return { text: append(text, hooks, [group], 'PermissionRequest'), depth: DEPTH.hooks }
  if (groups.type !== 'array') throw conflict('connect.notList', { key: PATH.join('.') })
  return { text: append(text, groups, group), depth: DEPTH.list }
}

/** Takes out Treeline's entries, with what was added around them and holds nothing else. */
export function withoutHook(settings: string | undefined, depth: Depth): string | undefined {
  const text = checked(settings)
  const [hook] = ownHooks(text)
  if (!hook) return settings
  // From the hook outwards: each of these is the only child of the next, or else is what has to go.
  const list = hook.parent
  const group = list?.parent?.parent
  const [hooks, groups] = [1, 2].map((length) => nodeAt(text, PATH.slice(0, length)))
  const isAlone = (container: Node | undefined): boolean => container?.children?.length === 1
  let outermost = hook
  if (group && isAlone(list)) outermost = group
  if (groups && outermost === group && isAlone(groups) && depth < DEPTH.list) outermost = groups
  if (hooks && outermost === groups && isAlone(hooks) && depth < DEPTH.hooks) outermost = hooks
  const rest = remove(text, outermost)
  if (depth >= DEPTH.object || rest.trimStart() !== NEW_FILE) return withoutHook(rest, depth)
  return depth === DEPTH.nothing ? undefined : rest.slice(0, -NEW_FILE.length)
}

function ownHooks(text: string): Node[] {
  return (nodeAt(text, PATH)?.children ?? [])
    .flatMap((group) => group.children?.find(({ children }) => children?.[0]?.value === 'hooks') ?? [])
    .flatMap((property) => property.children?.[1]?.children ?? [])
    .filter((hook) => isTerminalHook(commandOf(hook)))
}

function commandOf(hook: Node): unknown {
  const value: unknown = getNodeValue(hook)
  return isRecord(value) ? value.command : undefined
}

function checked(settings = ''): string {
  const plain = plainText(settings)
  if (plain.trim() === '') return settings + NEW_FILE
  const fault = firstFault(plain)
  if (fault) throw conflict('connect.invalid', { line: lineFinder(plain)(fault.offset), cause: fault.cause })
  // The edit would go to the first of the two, and Claude Code takes the last.
  const repeated = repeatedKeys(plain).find(({ key }) => PATH.includes(key))
  if (repeated) throw conflict('write.repeated-key', repeated)
  return settings
}
