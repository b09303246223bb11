import { coded, type Coded } from './language/coded'
import type { Verdict } from './permissions'
import { wordList } from './text'
import { canonicalToolName, TOOL_NAMES } from './tool-calls'

export interface ParsedRule {
  /** A tool's name, an MCP server as `mcp__server`, or a glob of names. */
  tool: string
  /** What stands in the parentheses, escapes included. Absent when the rule is about the whole tool. */
  specifier?: string
}

/** Each `**` multiplies the work of matching a path. */
export const MAX_GLOBSTARS = 3
export const MAX_PATTERN_LENGTH = 1000

/** Undefined unless the text is `Tool` or `Tool(specifier)`. `Tool()` and `Tool(*)` mean `Tool`. */
export function parseRule(text: string): ParsedRule | undefined {
  const [, name, inner] = /^([^\s()]+)\s*(?:\((.*)\))?$/s.exec(text.trim()) ?? []
  if (name === undefined) return undefined
  const tool = canonicalToolName(name)
  const specifier = inner?.trim()
  return specifier && specifier !== '*' ? { tool, specifier } : { tool }
}

/** The rules in a list such as `Read, Bash(git add *) Edit`. Commas and spaces in parentheses stay. */
export function splitRules(text: string): string[] {
  const rules: string[] = []
  let rule = ''
  let depth = 0
  for (const token of tokensOf(text)) {
    if (depth === 0 && /^[\s,]$/.test(token)) {
      rules.push(rule)
      rule = ''
      continue
    }
    // `Bash (ls)` is one rule: split, its first half would stand for every command.
    while (token === '(' && rule === '' && rules.length > 0) rule = rules.pop() ?? ''
    if (token === '(') depth++
    if (token === ')' && depth > 0) depth--
    rule += token
  }
  return [...rules, rule].filter(Boolean)
}

/** Single characters, but an escape is one token, and so is a quoted parenthesis such as `")"`. */
function tokensOf(text: string): string[] {
  return text.match(/\\[()\\]|"[()]"|'[()]'|./gs) ?? []
}

/** Whether a name in an allow rule is safe to honour: a glob must stay within one MCP server. */
export function isAllowableName(tool: string): boolean {
  return !tool.includes('*') || /^mcp__[^*]+?__/.test(tool)
}

/**
 * Why a rule is malformed or cannot match what it seems to, and what to write instead.
 * Keep such a rule and show this as a warning: the gate gives it whatever meaning it has.
 */
export function ruleFault(text: string, verdict: Verdict): Coded | undefined {
  if (text.trim() === '') return coded('rule.empty')
  const rule = parseRule(text)
  if (!isBalanced(text, rule)) return coded('rule.unbalanced')
  if (!rule) return coded('rule.malformed')
  const fault = nameFault(rule, verdict)
  if (fault !== undefined || rule.specifier === undefined) return fault
  return specifierFault(rule.tool, rule.specifier, verdict)
}

function isBalanced(text: string, rule: ParsedRule | undefined): boolean {
  let depth = 0
  for (const token of tokensOf(rule?.tool === 'Bash' ? withoutQuoted(text) : text)) {
    if (token === '(') depth++
    if (token === ')' && --depth < 0) return false
  }
  return depth === 0
}

function withoutQuoted(command: string): string {
  return command.replace(/\\.|'[^']*'|"[^"]*"/gs, '_')
}

/** Claude Code's tools that Treeline lacks, by the tool that does their job here. */
const REPLACED_TOOLS = new Map([
  ['MultiEdit', 'Edit'],
  ['NotebookEdit', 'Edit'],
  ['NotebookRead', 'Read'],
  ['LS', 'Read'],
  ['SlashCommand', 'Skill'],
  ['KillShell', 'TaskStop'],
  ['KillBash', 'TaskStop'],
  ['PowerShell', 'Bash'],
])

const ABSENT_TOOLS = new Set(
  wordList(`TodoWrite TodoRead BashOutput TaskOutput TeamCreate
  TeamDelete EnterWorktree ExitWorktree LSP Monitor ToolSearch Workflow CronCreate CronDelete CronList
  ListMcpResourcesTool ReadMcpResourceTool`),
)

/** Whether a text is only rules about tools that Treeline or Claude Code has, as no sentence is. */
export function isRuleList(text: string): boolean {
  const tools = splitRules(text).map((rule) => parseRule(rule)?.tool ?? '')
  const known: string[] = [...TOOL_NAMES, ...REPLACED_TOOLS.keys(), ...ABSENT_TOOLS]
  // "Read (quickly)" is a rule when it is given as one, but more likely a prompt when it is not.
  const hasAside = /^[^(]*\s\(/.test(text)
  return (
    tools.length > 0 && !hasAside && tools.every((tool) => known.includes(tool) || tool.startsWith('mcp__'))
  )
}

function nameFault({ tool, specifier }: ParsedRule, verdict: Verdict): Coded | undefined {
  if (TOOL_NAMES.some((name) => name === tool)) return undefined
  const [head = '', ...tail] = tool.split(':')
  if (tail.length > 0 && !tool.startsWith('mcp__')) {
    const pattern = tail.join(':')
    return coded('rule.colon', { rule: pattern === '*' ? head : `${head}(${pattern})` })
  }
  if (verdict === 'allow' && !isAllowableName(tool)) return coded('rule.wildcard-name')
  if (tool.startsWith('mcp__')) {
    if (tool === 'mcp__') return coded('rule.no-server')
    return specifier === undefined ? undefined : coded('rule.mcp-pattern', { tool })
  }
  if (tool.includes('*')) return specifier === undefined ? undefined : coded('rule.wildcard-pattern')
  return unknownToolFault(tool)
}

function unknownToolFault(tool: string): Coded {
  const replacement = REPLACED_TOOLS.get(tool)
  if (replacement) return coded('rule.replaced-tool', { tool, replacement })
  if (ABSENT_TOOLS.has(tool)) return coded('rule.absent-tool', { tool })
  const lowerCase = tool.toLowerCase()
  const meant = [...TOOL_NAMES, 'Task'].find((name) => name.toLowerCase() === lowerCase)
  if (meant) return coded('rule.letter-case', { meant })
  if (lowerCase.startsWith('mcp__')) return coded('rule.letter-case', { meant: `mcp__${tool.slice(5)}` })
  return coded('rule.unknown-tool', { tool })
}

/** The inputs that `Tool(input:value)` can test: all but a tool's command, path or address. */
const TESTABLE_INPUTS = new Map([
  ['Bash', 'timeout description run_in_background dangerouslyDisableSandbox'],
  ['Read', 'offset limit pages'],
  ['Write', 'content'],
  ['Edit', 'old_string new_string replace_all'],
  ['Glob', 'pattern'],
  ['Grep', 'pattern glob type output_mode head_limit offset multiline'],
  ['Agent', 'description prompt subagent_type model effort run_in_background name isolation'],
  ['TaskStop', 'task_id'],
  ['Skill', 'skill args'],
  ['WebFetch', 'prompt offset'],
  ['WebSearch', 'query'],
])

/** The input that a specifier such as `model:opus` tests. Only deny and ask rules can do that. */
export function inputTest(tool: string, specifier: string): { key: string; value: string } | undefined {
  const [, key = '', value = ''] = /^(\w+)\s*:(.*)$/s.exec(specifier) ?? []
  // People write this one for the timeout command.
  if (tool === 'Bash' && specifier === 'timeout:*') return undefined
  return TESTABLE_INPUTS.get(tool)?.split(' ').includes(key) ? { key, value: value.trim() } : undefined
}

function specifierFault(tool: string, specifier: string, verdict: Verdict): Coded | undefined {
  if (inputTest(tool, specifier)) return verdict === 'allow' ? coded('rule.input-in-allow') : undefined
  if (tool === 'WebFetch') return domainFault(specifier)
  const [, key, value = ''] = /^(command|file_path|path):(?!\*$)(.*)$/s.exec(specifier) ?? []
  if (key) return coded('rule.untestable-input', { key, value: value.trim() })
  switch (tool) {
    case 'Bash':
      return commandFault(specifier, verdict)
    case 'Read':
    case 'Edit':
      return pathFault(tool, specifier, verdict)
    case 'Write':
      return coded('rule.path-needs-edit', { path: specifier })
    case 'Glob':
    case 'Grep':
      return coded('rule.path-needs-read', { path: specifier, tool })
    case 'Agent':
    case 'Skill':
      return undefined
    default:
      return coded('rule.no-pattern', { tool })
  }
}

function commandFault(command: string, verdict: Verdict): Coded | undefined {
  if (command === ':*') return coded('rule.no-command')
  if (/^[\w.-]+:\*./s.test(command)) {
    return coded('rule.wildcard-inside', { command: command.replace(':*', ' *') })
  }
  if (/\w[-_/.:=@]+:\*$/.test(command) && !command.endsWith('/...:*')) {
    const start = command.slice(0, -2)
    return coded('rule.wildcard-in-word', { start, stem: start.replace(/:+$/, '') })
  }
  if (command.startsWith('^')) return coded('rule.regex')
  const bare = withoutQuoted(command)
  if (/[:\s]\*\s*,\s*\S/.test(bare)) return coded('rule.comma-in-command')
  const isFragment =
    /^(?:do|done|then|elif|else|fi|esac)(?:$|\s|:\*)/.test(bare) ||
    (/^(?:for|while|until|if|case)(?:\s|:\*)/.test(bare) && !/\b(?:done|fi|esac)\b/.test(bare))
  if (isFragment) return coded('rule.fragment')
  if (verdict === 'allow' && /&&|[|;]/.test(bare) && /[\s:]\*(?:\s|$)/.test(bare)) {
    return coded('rule.compound')
  }
  return undefined
}

function pathFault(tool: string, path: string, verdict: Verdict): Coded | undefined {
  if (path.length > MAX_PATTERN_LENGTH) return coded('rule.too-long', { limit: MAX_PATTERN_LENGTH })
  if (/^\/(?:Users|home|root|tmp|etc|var|usr|opt|mnt|private|Volumes)\//.test(path)) {
    return coded('rule.one-slash', { tool, path })
  }
  if (/^\$\{?HOME\b/.test(path)) {
    return coded('rule.home-variable', { tool, path: path.replace(/^\$\{?HOME\}?/, '~') })
  }
  const [, inProject] = /^\$\{?CLAUDE_PROJECT_DIR\}?(\/.*)$/s.exec(path) ?? []
  if (inProject) return coded('rule.project-variable', { tool, path: inProject })
  if (/^(["']).*\1$/s.test(path)) return coded('rule.quotes', { tool, path: path.slice(1, -1) })
  if (/^[^{}]*,\s+[.*~/]/.test(path)) return coded('rule.comma-in-path')
  if (/^[a-z]:[\\/]/i.test(path)) return coded('rule.drive')
  if (/(?<!\\)\\(?:[\w.]|\*\*$)/.test(path) && !path.includes('/')) {
    return coded('rule.backslash', { tool, path: path.replaceAll('\\', '/') })
  }
  if (path.endsWith(':*')) return coded('rule.bash-wildcard', { tool, path: path.slice(0, -2) })
  if (/(?<!\\)\{[^{},]*,[^{}]*\}/.test(path)) return coded('rule.braces')
  if (path.startsWith('!') && verdict === 'allow') return coded('rule.exception-in-allow')
  if (/^!(?:\/|~\/)/.test(path)) return coded('rule.absolute-exception')
  if (path.split('/').filter((segment) => /^\*{2,}$/.test(segment)).length > MAX_GLOBSTARS) {
    return coded('rule.many-globstars', { limit: MAX_GLOBSTARS })
  }
  return undefined
}

function domainFault(specifier: string): Coded | undefined {
  if (/^domain:\s*(?:[^\s/:]+|\[[\da-f:]+\])$/i.test(specifier)) return undefined
  const host = /^(?:domain:|url:)?\s*(?:\w+:\/\/)?([^\s/:]+)/i.exec(specifier)?.[1] ?? 'example.com'
  return coded('rule.not-a-host', { host })
}
