import type { Assignment, Command, CommandNode, Redirection } from 'unbash'
import { coded } from '#shared/language/coded'
import { unknown, type Arg } from './args'
import type { ScriptBuilder, ShellContext } from './script'
import { invoke, type Walk } from './invocation'
import { affectsLaterCommands, always, assign, merge, type Outcome, type Scope } from './scope'
import { expandValue, expandWord, hereDocText } from './words'
import { FILE_NAMES } from './wrappers'

/** Expands a command's words and redirects, and follows it. Substitutions in them are the caller's job. */
export function readCommand(node: Command, context: ShellContext, walk: Walk): Outcome {
  const { scope } = context
  const assignments = node.prefix.filter((child) => child.type === 'Assignment')
  const input = readRedirects(node.redirects, context, walk.builder)
  const command = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) =>
    word.type === 'Word' ? expandWord(word, scope) : assignmentArg(word, scope),
  )
  if (command.length > 0) {
    const source = context.text.slice(node.pos, node.end)
    const settings = assignments.map((each) => assignmentArg(each, scope))
    return invoke({ source, assignments: settings, command, input }, context, walk)
  }
  const after = assignments.reduce(
    (before, each) =>
      setVariable(each.name, valueOf(each, before), { ...context, scope: before }, walk.builder),
    scope,
  )
  return always(node.redirects.length > 0 ? merge(scope, after) : after)
}

export function setVariable(name: string, value: Arg, context: ShellContext, builder: ScriptBuilder): Scope {
  builder.spend(context.scope.variables.size / 10)
  if (affectsLaterCommands(name)) builder.obstruct(context, 'code', coded('shell.setsVariable', { name }))
  const scope = assign(context.scope, name, value)
  return /^(?:CDPATH|GLOBIGNORE)$/.test(name) ? { ...scope, lost: true } : scope
}

function valueOf({ name, value, append, index }: Assignment, scope: Scope): Arg {
  return value.type === 'Word' && !append && !index ? expandValue(value, scope) : unknown(`$${name}`)
}

function assignmentArg(assignment: Assignment, scope: Scope): Arg {
  const { kind, text } = valueOf(assignment, scope)
  const isLiteral = kind === 'literal'
  return { kind: isLiteral ? kind : 'prose', text: `${assignment.name}=${text}`, source: assignment.text }
}

/** Records the files that redirects open. Returns standard input, if it is a pipe or text. */
export function readRedirects(
  redirects: readonly Redirection[],
  context: ShellContext,
  builder: ScriptBuilder,
): Arg | undefined {
  let { input } = context
  for (const redirect of redirects) {
    const { descriptor, operator } = redirect
    if (descriptor?.type === 'FileDescriptorVariable') {
      builder.obstruct(context, 'code', coded('shell.redirectSets', { name: descriptor.name }))
    }
    const isInput = descriptor?.type === 'FileDescriptor' ? descriptor.value === 0 : operator.startsWith('<')
    if (redirect.type !== 'Redirect') {
      const text =
        redirect.type === 'HereDoc'
          ? hereDocText(redirect)
          : redirect.target && expandValue(redirect.target, context.scope)
      if (isInput) input = text
      continue
    }
    for (const arg of redirect.target ? expandWord(redirect.target, context.scope) : []) {
      if (isInput) input = arg.text.startsWith('/dev/fd/') ? unknown('') : undefined
      const isDescriptor = operator.endsWith('&') && /^(?:\d+-?|-)$/.test(arg.text)
      if (!isDescriptor) builder.use({ action: operator === '<' ? 'read' : 'write', arg }, context)
      // A file that was opened for reading can be written through /dev/stdout, once it is there.
      const movesInput = isDescriptor ? !/^[12-]$/.test(arg.text) : operator === '<' && !isInput
      if (movesInput) builder.obstruct(context, 'code', coded('shell.movesDescriptors'))
    }
  }
  return input
}

/** What a command sends down a pipe. */
export function outputOf(node: CommandNode): Arg {
  const words = node.type === 'Command' ? [node.name, ...node.args] : []
  const text = words.map((word) => (word?.type === 'Word' ? word.value : '$')).join(' ')
  const listsFiles = /^(?:find|git ls-files)(?: |$)/.test(text) && !/printf|--f|[$`{]/.test(text)
  return listsFiles ? FILE_NAMES : unknown('')
}
