import type { Assignment, Command, CommandNode, Redirection } from 'unbash'
import { coded } from '#shared/language/coded'
import { unknown, type Arg } from './arg'
import type { Findings, Place } from './findings'
import { invoke, type Walk } from './invocation'
import { always, assign, merge, type Outcome, type Scope } from './scope'
import { steersCommands } from './variables'
import { expandValue, expandWord, hereDocText } from './words'
import { FILE_NAMES } from './wrappers'

/** Expands a command's words and redirects, and follows it. Substitutions in them are the caller's job. */
export function readCommand(node: Command, place: Place, walk: Walk): Outcome {
  const { scope } = place
  const assignments = node.prefix.filter((child) => child.type === 'Assignment')
  const input = readRedirects(node.redirects, place, walk.findings)
  const command = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) =>
    word.type === 'Word' ? expandWord(word, scope) : assignmentArg(word, scope),
  )
  if (command.length > 0) {
    const source = place.text.slice(node.pos, node.end)
    const settings = assignments.map((each) => assignmentArg(each, scope))
    return invoke({ source, assignments: settings, command, input }, place, walk)
  }
  const after = assignments.reduce(
    (before, each) =>
      setVariable(each.name, valueOf(each, before), { ...place, scope: before }, walk.findings),
    scope,
  )
  return always(node.redirects.length > 0 ? merge(scope, after) : after)
}

export function setVariable(name: string, value: Arg, place: Place, findings: Findings): Scope {
  findings.spend(place.scope.variables.size / 10)
  if (steersCommands(name)) findings.obstruct(place, 'code', coded('shell.setsVariable', { name }))
  const scope = assign(place.scope, name, value)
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
  place: Place,
  findings: Findings,
): Arg | undefined {
  let { input } = place
  for (const redirect of redirects) {
    const { descriptor, operator } = redirect
    if (descriptor?.type === 'FileDescriptorVariable') {
      findings.obstruct(place, 'code', coded('shell.redirectSets', { name: descriptor.name }))
    }
    const isInput = descriptor?.type === 'FileDescriptor' ? descriptor.value === 0 : operator.startsWith('<')
    if (redirect.type !== 'Redirect') {
      const text =
        redirect.type === 'HereDoc'
          ? hereDocText(redirect)
          : redirect.target && expandValue(redirect.target, place.scope)
      if (isInput) input = text
      continue
    }
    for (const arg of redirect.target ? expandWord(redirect.target, place.scope) : []) {
      if (isInput) input = arg.text.startsWith('/dev/fd/') ? unknown('') : undefined
      const isDescriptor = operator.endsWith('&') && /^(?:\d+-?|-)$/.test(arg.text)
      if (!isDescriptor) findings.use({ action: operator === '<' ? 'read' : 'write', arg }, place)
      // A file that was opened for reading can be written through /dev/stdout, once it is there.
      const movesInput = isDescriptor ? !/^[12-]$/.test(arg.text) : operator === '<' && !isInput
      if (movesInput) findings.obstruct(place, 'code', coded('shell.movesDescriptors'))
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
