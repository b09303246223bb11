// An agent's tool calls and their results, in Treeline's own shapes.
import { isAbsolute, relative, resolve } from 'node:path'
import type { ContentBlock, Diff, ToolCallUpdate } from '@agentclientprotocol/sdk/unstable'
import { z } from 'zod'
import { coded } from '#shared/language/coded'
import type { DenialCause } from '#shared/permissions'
import { head, oneLine, tail } from '#shared/text'
import { canonicalToolName, TOOL_NAMES, type Call } from '#shared/tool-calls'
import { textBlock, type Content } from '#shared/transcript'
import { isWithin } from '../../platform/paths'
import { readText } from '../../platform/text-file'
import type { Denial } from '../host'
import { unifiedDiff } from '../unified-diff'
import { DENIED_BY_POLICY, outputOf, refusalOf } from './extensions'

const MAX_RESULT_CHARS = 100_000
const imageType = z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp'])

/** All that the agent has said of one call. */
export interface Report extends Pick<ToolCallUpdate, 'kind' | 'status' | 'locations' | 'rawOutput'> {
  name: string | undefined
  title: string
  input: Call['input']
  content: ContentBlock[]
  diffs: Diff[]
  /** What a command has printed. */
  output: string
  refusal: string | undefined
}

const FIELD_NAMES = new Map([
  ['filePath', 'file_path'],
  ['filepath', 'file_path'],
  ['oldString', 'old_string'],
  ['newString', 'new_string'],
  ['replaceAll', 'replace_all'],
  ['workdir', 'cwd'],
])

export function merged(known: Report | undefined, update: ToolCallUpdate): Report {
  const { title, content, rawInput } = update
  const diffs = content?.filter((part) => part.type === 'diff') ?? []
  return {
    // Some agents give the tool's name only as the first title.
    name: update.name ?? (known ? known.name : /^[a-z]\w{0,63}$/.exec(title ?? '')?.[0]),
    title: title ?? known?.title ?? '',
    kind: update.kind ?? known?.kind,
    status: update.status ?? known?.status,
    locations: update.locations ?? known?.locations,
    input: { ...known?.input, ...inputOf(rawInput) },
    content: content?.flatMap((part) => (part.type === 'content' ? [part.content] : [])) ?? [],
    diffs: diffs.length > 0 ? diffs : (known?.diffs ?? []),
    rawOutput: update.rawOutput ?? known?.rawOutput,
    output: shortened((known?.output ?? '') + outputOf(update)),
    refusal: refusalOf(update) ?? known?.refusal,
  }
}

function inputOf(raw: unknown): Call['input'] {
  if (raw === undefined || raw === null) return {}
  if (typeof raw !== 'object' || Array.isArray(raw)) return { input: raw }
  return Object.fromEntries(Object.entries(raw).map(([key, value]) => [FIELD_NAMES.get(key) ?? key, value]))
}

export function callOf(report: Report, cwd: string): Call {
  const { name, title, kind, diffs, locations } = report
  const { cwd: folder, ...given } = report.input
  const input = typeof folder === 'string' && resolve(cwd, folder) === cwd ? given : report.input
  const own = name && canonicalToolName(name)
  if (own && (own.startsWith('mcp__') || TOOL_NAMES.some((each) => each === own))) {
    return { name: own, input: own.startsWith('mcp__') ? report.input : input }
  }

  const file = input.file_path ?? diffs[0]?.path ?? locations?.[0]?.path
  if (kind === 'execute' && typeof input.command === 'string') return { name: 'Bash', input }
  if (kind === 'execute' && Object.keys(input).length === 0)
    return { name: 'Bash', input: { command: title } }
  if (kind === 'read' && file) return { name: 'Read', input: { ...input, file_path: file } }
  if (kind === 'edit' && file) {
    const { diff: _shownApart, ...change } = input
    return { name: 'content' in input ? 'Write' : 'Edit', input: { ...change, file_path: file } }
  }
  if (kind === 'search' && 'pattern' in input) return { name: name === 'glob' ? 'Glob' : 'Grep', input }
  if (kind === 'fetch' && 'url' in input) return { name: 'WebFetch', input }
  if ('subagent_type' in input && 'prompt' in input) return { name: 'Agent', input }
  if ('todos' in input) return { name: 'TodoWrite', input }
  const description = title === name ? undefined : title
  return {
    name: oneLine(name ?? kind ?? 'tool', 128),
    input: { ...(description && { description }), ...input },
  }
}

/** Whether enough of its input has streamed in for the call to be stored. */
export function isDescribed({ status, kind, input, diffs }: Report): boolean {
  if (status === 'in_progress') return true
  return kind === 'edit' ? diffs.length > 0 : Object.keys(input).length > 0
}

export function resultOf({ rawOutput, output, content }: Report): Content[] {
  const blocks = content.map(contentOf)
  const images = blocks.filter((block) => block.type === 'image')
  const said = blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n\n')
  // The content is the same text, dressed in Markdown.
  const text = typeof rawOutput === 'string' ? rawOutput : output || said
  return [...(text ? [textBlock(shortened(text))] : []), ...images]
}

export function contentOf(block: ContentBlock): Content {
  if (block.type === 'text') return textBlock(block.text)
  if (block.type === 'resource_link') return textBlock(block.uri)
  if (block.type === 'resource')
    return textBlock('text' in block.resource ? block.resource.text : block.resource.uri)
  const type = imageType.safeParse(block.mimeType).data
  if (!type) return textBlock(`[${block.mimeType}]`)
  return { type: 'image', source: { type: 'base64', media_type: type, data: block.data } }
}

function shortened(text: string): string {
  if (text.length <= MAX_RESULT_CHARS) return text
  return `${head(text, MAX_RESULT_CHARS / 2)}\n[…]\n${tail(text, MAX_RESULT_CHARS / 2 - 5)}`
}

/** It goes on with every rule for the tool as JSON, those that Treeline added included. */
const OPENCODE_RULE = /^The user has specified a rule which prevents you/

/** The protocol has no status for a refusal, so where an agent marks none, its fixed words are the only sign. */
const REFUSALS = [
  /^(<tool_use_error>)?File is (in a directory that is )?(denied|covered) by .{0,40}your permission settings/,
  OPENCODE_RULE,
  DENIED_BY_POLICY,
]

export function isRefusal(text: string): boolean {
  return REFUSALS.some((words) => words.test(text))
}

/** Codex marks nothing when its sandbox stops a command, which leaves only the system's words for a refused write. */
const SANDBOX = {
  tool: 'exec_command',
  modes: ['read-only', 'agent'],
  words: process.platform === 'darwin' ? /operation not permitted/i : /read-only file system/i,
}

/** Set if the agent's own mode, rules, hooks or sandbox stopped a failed call. `agentMode` is the agent's own name. */
export function denialOf(
  { report: { name, refusal }, wasAsked }: { report: Report; wasAsked?: boolean },
  text: string,
  { title: agent, agentMode = '' }: { title: string; agentMode: string | undefined },
): Omit<Denial, 'input'> | undefined {
  if (refusal === 'interrupted' || refusal === 'cancelled' || refusal === 'user-rejected') return undefined
  // A command that was allowed runs outside the sandbox.
  const isSandboxed = name === SANDBOX.tool && SANDBOX.modes.includes(agentMode) && !wasAsked
  const line = isSandboxed && text.split('\n').find((each) => SANDBOX.words.test(each))
  if (line)
    return { cause: 'mode', why: coded('acp.sandboxed', { agent, reason: oneLine(line, 400) }), output: text }
  if (!refusal && !isRefusal(text)) return undefined
  if (OPENCODE_RULE.test(text)) return { cause: 'rule', why: coded('acp.refusedByRule', { agent }) }
  const reason = oneLine(text.replace(/<\/?tool_use_error>|```/g, ''), 400)
  const cause = agentMode === 'plan' && DENIED_BY_POLICY.test(text) ? 'mode' : causeOf(refusal ?? '', text)
  return { cause, why: coded('acp.refused', { agent, reason }) }
}

function causeOf(refusal: string, text: string): DenialCause {
  if (refusal === 'classifier' || refusal.startsWith('automode')) return 'classifier'
  if (refusal === 'hook' || text.startsWith('PreToolUse:')) return 'hook'
  if (refusal === 'asyncAgent') return 'background'
  return refusal === 'mode' ? 'mode' : 'rule'
}

export function diffOf(diffs: readonly Diff[], cwd: string): string | undefined {
  const parts = diffs.map(({ path, oldText, newText }) => {
    const name = isAbsolute(path) && isWithin(path, cwd) ? relative(cwd, path) : path
    return unifiedDiff(name, oldText ?? '', newText).diff
  })
  return parts.join('') || undefined
}

/**
 * The change to the whole file, before it is made. An agent may give only the replaced text, once however often
 * it occurs, or only the new text of a file that it overwrites.
 */
export async function previewOf({ diffs, input }: Report, cwd: string): Promise<string | undefined> {
  const whole = diffs.map(async (diff): Promise<Diff> => {
    const { text } = await readText(resolve(cwd, diff.path), [])
    const { oldText, newText } = diff
    if (text === undefined) return diff
    if (!oldText) return { ...diff, oldText: text }
    const parts = text.split(oldText)
    const isClear = parts.length === 2 || (parts.length > 2 && input.replace_all === true)
    return isClear ? { ...diff, oldText: text, newText: parts.join(newText) } : diff
  })
  return diffOf(await Promise.all(whole), cwd)
}
