import { z } from 'zod'
import type { HookInput, RuleUpdate } from '#shared/terminals'
import { literalPattern } from '../../permissions/grants'
import { protectedName } from '../../permissions/guards'
import { isInside, pathStyle } from '../../permissions/paths/style'

// The rules that an answer in the inbox can give to Claude Code.

type Rule = RuleUpdate['rules'][number]

const suggestionSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('addRules'),
    behavior: z.literal('allow'),
    rules: z.array(z.object({ toolName: z.string(), ruleContent: z.string().optional() })),
  }),
  z.object({ type: z.literal('setMode'), mode: z.literal('acceptEdits') }),
  z.object({ type: z.literal('addDirectories'), directories: z.array(z.string()) }),
])
type Suggestion = z.infer<typeof suggestionSchema>

const EDITING_TOOLS = new Set(['Edit', 'Write', 'NotebookEdit'])
/** Nothing in it is special to a shell or to a rule. */
const PLAIN_COMMAND = /^[\p{L}\p{N} ./_-]+$/u

/** Those that Claude Code suggests, or else Treeline's own. */
export function rulesOnOffer(request: HookInput): string[] {
  const suggestions = request.permission_suggestions.flatMap(
    (each) => suggestionSchema.safeParse(each).data ?? [],
  )
  const suggested = suggestions.flatMap((each) => (each.type === 'addRules' ? each.rules : []))
  const texts = (suggested.length > 0 ? suggested : ownRules(request, suggestions)).map(
    ({ toolName, ruleContent }) =>
      ruleContent ? `${toolName}(${ruleContent.replace(/[\\()]/g, '\\$&')})` : toolName,
  )
  return [...new Set(texts)]
}

/**
 * A rule for this one file or command, where Claude Code would honour it. It would not under an ask rule, where
 * it suggests nothing, nor for a protected path, a redirect, or a command that writes outside its folder.
 */
function ownRules({ tool_name: tool, tool_input: input, cwd }: HookInput, suggestions: Suggestion[]): Rule[] {
  const { file_path: file = input.notebook_path, command } = input
  const pathOf = (name: string): string => pathStyle.resolve(cwd, name)
  const isOrdinary = (name: string): boolean => protectedName(pathOf(name)) === undefined
  if (EDITING_TOOLS.has(tool) && typeof file === 'string' && suggestions.length > 0 && isOrdinary(file))
    return [{ toolName: 'Edit', ruleContent: `/${literalPattern(pathOf(file))}` }]
  if (tool !== 'Bash' || typeof command !== 'string' || !PLAIN_COMMAND.test(command)) return []
  const folders = suggestions.flatMap((each) => (each.type === 'addDirectories' ? each.directories : []))
  const isEdit =
    suggestions.some(({ type }) => type === 'setMode') &&
    folders.every((folder) => isInside(pathOf('.'), pathOf(folder))) &&
    command.split(' ').every(isOrdinary)
  return isEdit ? [{ toolName: 'Bash', ruleContent: command.trim() }] : []
}

/** Claude Code escapes backslashes and parentheses as it writes a rule, so it is given them without. */
export function ruleUpdate(texts: string[], destination: RuleUpdate['destination']): RuleUpdate {
  const rules = texts.map((text) => {
    const [, toolName = text, content] = /^([^\s()]+)\s*\((.*)\)$/s.exec(text) ?? []
    return { toolName, ruleContent: content?.replace(/\\([\\()])/g, '$1') }
  })
  return { type: 'addRules', behavior: 'allow', rules, destination }
}
