import type { Verdict } from './permissions'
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
export function ruleFault(text: string, verdict: Verdict): string | undefined {
  if (text.trim() === '') return 'The rule is empty. Write a tool name, such as Read or Bash(npm test *).'
  const rule = parseRule(text)
  if (!isBalanced(text, rule)) {
    return 'Its parentheses do not pair up. Write Tool(pattern), with \\( or \\) for a lone one inside.'
  }
  if (!rule) return 'It is not of the form Tool or Tool(pattern). Write one rule per entry.'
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
  `TodoWrite TodoRead BashOutput TaskOutput TeamCreate
  TeamDelete EnterWorktree ExitWorktree LSP Monitor ToolSearch Workflow CronCreate CronDelete CronList
  ListMcpResourcesTool ReadMcpResourceTool`.split(/\s+/),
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

function nameFault({ tool, specifier }: ParsedRule, verdict: Verdict): string | undefined {
  if (TOOL_NAMES.some((name) => name === tool)) return undefined
  const [head = '', ...tail] = tool.split(':')
  if (tail.length > 0 && !tool.startsWith('mcp__')) {
    const pattern = tail.join(':')
    return `A colon does not start a pattern. The rule should read ${pattern === '*' ? head : `${head}(${pattern})`}.`
  }
  if (verdict === 'allow' && !isAllowableName(tool)) {
    return 'An allow rule may have * in a name only after one server, as in mcp__server__*. Name each tool or server.'
  }
  if (tool.startsWith('mcp__')) {
    if (tool === 'mcp__') return 'It names no server. Write mcp__server or mcp__server__tool.'
    return specifier === undefined ? undefined : `MCP rules take no parentheses. Write ${tool}.`
  }
  if (tool.includes('*')) {
    return specifier === undefined ? undefined : 'A name with * takes no parentheses. Name the tool.'
  }
  return unknownToolFault(tool)
}

function unknownToolFault(tool: string): string {
  const replacement = REPLACED_TOOLS.get(tool)
  if (replacement) {
    return `Treeline has no ${tool} tool, so the rule has no effect. ${replacement} rules cover that work here.`
  }
  if (ABSENT_TOOLS.has(tool)) return `Treeline has no ${tool} tool, so the rule has no effect.`
  const lowerCase = tool.toLowerCase()
  const meant = [...TOOL_NAMES, 'Task'].find((name) => name.toLowerCase() === lowerCase)
  if (meant) return `Tool names are case-sensitive. Write ${meant}.`
  if (lowerCase.startsWith('mcp__')) return `Tool names are case-sensitive. Write mcp__${tool.slice(5)}.`
  return `No tool is named ${tool}. For a command, write Bash(${tool} *); for an MCP server, mcp__${tool}.`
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

function specifierFault(tool: string, specifier: string, verdict: Verdict): string | undefined {
  if (inputTest(tool, specifier)) {
    return verdict === 'allow' ? 'Only deny and ask rules can test an input by its name.' : undefined
  }
  if (tool === 'WebFetch') return domainFault(specifier)
  const [, key, value = ''] = /^(command|file_path|path):(?!\*$)(.*)$/s.exec(specifier) ?? []
  if (key) return `The ${key} input cannot be tested by its name. Leave out "${key}:" before ${value.trim()}.`
  switch (tool) {
    case 'Bash':
      return commandFault(specifier, verdict)
    case 'Read':
    case 'Edit':
      return pathFault(tool, specifier, verdict)
    case 'Write':
      return `Paths are matched only by Read and Edit rules. Write Edit(${specifier}), which covers Write.`
    case 'Glob':
    case 'Grep':
      return `Paths are matched only by Read and Edit rules. Write Read(${specifier}), which covers ${tool}.`
    case 'Agent':
    case 'Skill':
      return undefined
    default:
      return `${tool} takes no pattern. Write ${tool}.`
  }
}

function commandFault(command: string, verdict: Verdict): string | undefined {
  if (command === ':*') return 'No command stands before :*. Write Bash for every command.'
  if (/^[\w.-]+:\*./s.test(command)) {
    return `:* is a wildcard only at the end. Write Bash(${command.replace(':*', ' *')}).`
  }
  if (/\w[-_/.:=@]+:\*$/.test(command) && !command.endsWith('/...:*')) {
    const start = command.slice(0, -2)
    return `:* stands for further words, so a space must follow ${start}. For the rest of a word, write Bash(${start.replace(/:+$/, '')}*).`
  }
  if (command.startsWith('^')) {
    return 'A rule is not a regular expression. Write the command, with * for any text.'
  }
  const bare = withoutQuoted(command)
  if (/[:\s]\*\s*,\s*\S/.test(bare)) return 'A comma does not separate commands. Write a rule for each.'
  const isFragment =
    /^(?:do|done|then|elif|else|fi|esac)(?:$|\s|:\*)/.test(bare) ||
    (/^(?:for|while|until|if|case)(?:\s|:\*)/.test(bare) && !/\b(?:done|fi|esac)\b/.test(bare))
  if (isFragment) return 'It is a piece of a loop or a condition. Write rules for the commands inside.'
  if (verdict === 'allow' && /&&|[|;]/.test(bare) && /[\s:]\*(?:\s|$)/.test(bare)) {
    return 'A wildcard allows one command at a time. Write a rule for each part.'
  }
  return undefined
}

function pathFault(tool: string, path: string, verdict: Verdict): string | undefined {
  if (path.length > MAX_PATTERN_LENGTH) return `A pattern may have at most ${MAX_PATTERN_LENGTH} characters.`
  if (/^\/(?:Users|home|root|tmp|etc|var|usr|opt|mnt|private|Volumes)\//.test(path)) {
    return `One leading slash starts at the project, or at ~/.claude in user settings. For an absolute path, write ${tool}(/${path}).`
  }
  if (/^\$\{?HOME\b/.test(path)) {
    return `Variables are not expanded. Write ${tool}(${path.replace(/^\$\{?HOME\}?/, '~')}).`
  }
  const [, inProject] = /^\$\{?CLAUDE_PROJECT_DIR\}?(\/.*)$/s.exec(path) ?? []
  if (inProject) return `Variables are not expanded. In a project's settings, write ${tool}(${inProject}).`
  if (/^(["']).*\1$/s.test(path))
    return `Quotes count as part of the name. Write ${tool}(${path.slice(1, -1)}).`
  if (/^[^{}]*,\s+[.*~/]/.test(path)) return 'A comma does not separate paths. Write a rule for each.'
  if (/^[a-z]:[\\/]/i.test(path)) return 'Write an absolute path with two leading slashes and no drive colon.'
  if (/(?<!\\)\\(?:[\w.]|\*\*$)/.test(path) && !path.includes('/')) {
    return `Folders are separated by / on every system. Write ${tool}(${path.replaceAll('\\', '/')}).`
  }
  if (path.endsWith(':*')) return `:* belongs to Bash rules. Write ${tool}(${path.slice(0, -2)}/**).`
  if (/(?<!\\)\{[^{},]*,[^{}]*\}/.test(path)) return 'Braces are not expanded. Write a rule for each choice.'
  if (path.startsWith('!') && verdict === 'allow')
    return 'Only deny and ask rules can make an exception with !.'
  if (/^!(?:\/|~\/)/.test(path)) return 'An exception with ! takes a relative pattern, such as !.env.example.'
  if (path.split('/').filter((segment) => /^\*{2,}$/.test(segment)).length > MAX_GLOBSTARS) {
    return `A pattern may have ** at most ${MAX_GLOBSTARS} times.`
  }
  return undefined
}

function domainFault(specifier: string): string | undefined {
  if (/^domain:\s*(?:[^\s/:]+|\[[\da-f:]+\])$/i.test(specifier)) return undefined
  const host = /^(?:domain:|url:)?\s*(?:\w+:\/\/)?([^\s/:]+)/i.exec(specifier)?.[1] ?? 'example.com'
  return `WebFetch rules name a host, with no scheme, port or path. Write WebFetch(domain:${host}).`
}
