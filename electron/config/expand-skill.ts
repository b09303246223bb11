import { dirname } from 'node:path'
import { invalid } from '#shared/errors'
import { withSlashes } from '../platform/paths'
import type { Skill } from './profile'

/** A piece of a skill's prompt: text, or a shell command whose output takes its place. */
export type SkillPart = { text: string } | { command: string }

type Template = Pick<Skill, 'name' | 'body' | 'path' | 'argumentNames' | 'trusted' | 'pluginRoot'>

interface Filling {
  text: string
  /** The same as words, for where a shell would split it. Undefined for an argument that was not given. */
  words: string[] | undefined
}

const INLINE_COMMAND = /^[ \t]*```![ \t]*\n([^]*?)\n[ \t]*```|(?<!\S)!`([^`\n]+)`/gm
const PLACEHOLDER =
  /(?<!\\)\$(?:\{(CLAUDE_\w+|ARGUMENTS)\}|ARGUMENTS\[(\d+)\]|(\d+)(?!\w|[.,]\d)|([\p{L}_][\p{L}\p{N}_]*))/gu

export function inlineCommands(body: string): string[] {
  return [...body.matchAll(INLINE_COMMAND)].map(([, block, span]) => block ?? span ?? '')
}

/**
 * A skill's body with its placeholders filled. Commands are found before any argument is put in, so an
 * argument cannot make one. Throws if an argument cannot be quoted where a command wants it.
 */
export function expandSkill(skill: Template, args: string, sessionId: string): SkillPart[] {
  const typed = args.trim()
  const words = splitWords(typed)
  const variables = new Map([
    ['CLAUDE_SKILL_DIR', withSlashes(dirname(skill.path))],
    ['CLAUDE_PLUGIN_ROOT', skill.pluginRoot && withSlashes(skill.pluginRoot)],
    ['CLAUDE_SESSION_ID', sessionId],
  ])
  const argumentsUsed = new Set<string>()

  const fillingFor = ([written, braced, indexed, digits, bare]: RegExpExecArray): Filling | undefined => {
    const name = braced ?? bare ?? ''
    const variable = variables.get(name)
    if (variable !== undefined) return { text: variable, words: [variable] }
    const position = Number(indexed ?? digits ?? skill.argumentNames.indexOf(name))
    if (position === -1 && name !== 'ARGUMENTS') return undefined
    const word = words[position]
    if (position !== -1 && word === undefined) return { text: name === '' ? written : '', words: undefined }
    argumentsUsed.add(written)
    return word === undefined ? { text: typed, words } : { text: word, words: [word] }
  }

  const fill = (template: string, write: (filling: Filling, before: string) => string): string => {
    let filled = ''
    let from = 0
    for (const match of template.matchAll(PLACEHOLDER)) {
      const filling = fillingFor(match)
      filled += template.slice(from, match.index)
      filled += filling ? write(filling, filled) : match[0]
      from = match.index + match[0].length
    }
    return filled + template.slice(from)
  }

  const parts = splitAtCommands(skill.body).map((part): SkillPart => {
    if ('text' in part) return { text: fill(part.text, ({ text }) => text) }
    if (!skill.trusted) return { text: `[Not run, because this folder is not trusted: ${part.command}]` }
    return { command: fill(part.command, (filling, before) => inCommand(filling, before, skill.name)) }
  })
  return typed === '' || argumentsUsed.size > 0 ? parts : [...parts, { text: `\n\nARGUMENTS: ${typed}` }]
}

function splitAtCommands(body: string): SkillPart[] {
  const parts: SkillPart[] = []
  let from = 0
  for (const match of body.matchAll(INLINE_COMMAND)) {
    parts.push({ text: body.slice(from, match.index) }, { command: (match[1] ?? match[2] ?? '').trim() })
    from = match.index + match[0].length
  }
  return [...parts, { text: body.slice(from) }].filter((part) => !('text' in part) || part.text !== '')
}

function inCommand({ text, words }: Filling, before: string, skillName: string): string {
  const quoting = quotingAfter(before)
  // Between single quotes, a $1 with no argument is most likely awk's.
  if (words === undefined) return quoting === 'single' ? text : ''
  const pieces = quoting === 'single' || quoting === 'double' ? [text] : words
  const quoted = pieces.map((piece) => quote(piece, quoting))
  if (!quoted.includes(undefined)) return quoted.join(' ')
  throw invalid('skill.unquotable', { skill: skillName, text })
}

/** How a shell would read the next character of a command. */
type Quoting = 'bare' | 'single' | 'double' | 'unknown'

/** Here-documents, arithmetic, backticks and the like, inside which quotes do not protect text. */
const UNCLEAR = /^(?:<<(?!<)|`|\$?\(\(|\[\[|\$\[|\$'|\$\{|\\$|\$$|case$|\w+\[)/
const TOKEN = /\$\{\w+\}|\\[^]?|<<<?|\$?\(\(|\$[([{']|\[\[|\$$|\w+\[?|[^]/y

/** The quoting in force at the end of a command's beginning. */
function quotingAfter(start: string): Quoting {
  const open: string[] = []
  const tokens = new RegExp(TOKEN)
  for (let match = tokens.exec(start); match; match = tokens.exec(start)) {
    const [token] = match
    const inDouble = open.at(-1) === '"'
    const startsComment = token === '#' && /^[\s;&|()]?$/.test(start.charAt(match.index - 1))
    if (!inDouble && (token === "'" || startsComment)) {
      const end = start.indexOf(startsComment ? '\n' : "'", tokens.lastIndex)
      if (end === -1) return startsComment ? 'unknown' : 'single'
      tokens.lastIndex = end + 1
    } else if (UNCLEAR.test(token) && !/^\$\{\w+\}$/.test(token)) {
      if (!inDouble || /^[`$\\]/.test(token)) return 'unknown'
    } else if (token === (inDouble ? '"' : ')')) {
      open.pop()
    } else if (token === '$(' || (!inDouble && (token === '"' || token === '('))) {
      open.push(token)
    }
  }
  return open.at(-1) === '"' ? 'double' : 'bare'
}

/** The text as it must be written there to stay text, or undefined if no way of writing it is sure to. */
function quote(text: string, quoting: Quoting): string | undefined {
  if (/^[\p{L}\p{N}_@%+:,./-]+$/u.test(text)) return text
  const inSingle = text.replaceAll("'", `'\\''`)
  switch (quoting) {
    case 'bare':
      return `'${inSingle}'`
    case 'single':
      return inSingle
    case 'double':
      return text.replace(/[\\"$`]/g, '\\$&')
    case 'unknown':
      return text === '' ? text : undefined
  }
}

/** Divides typed arguments at spaces, except inside quotes. An apostrophe within a word is no quote. */
export function splitWords(text: string): string[] {
  return Array.from(
    text.matchAll(/"([^"]*)"(?!\S)|'([^']*)'(?!\S)|([^\s"'=]+=)(["'])(.*?)\4(?!\S)|\S+/g),
    ([word, double, single, option, , value]) => double ?? single ?? (option ? `${option}${value}` : word),
  )
}
