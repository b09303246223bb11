import type { SyntaxNode } from 'unbash'
import { coded } from '#shared/language/coded'
import { lookUp, type Scope } from './scope'
import type { Obstacle } from './script'
import { isPublic } from './variables'

// Bash evaluates a variable's value again in arithmetic and subscripts, and `a[$(cmd)]` there runs cmd.
const EVALUATES: Obstacle = { kind: 'code', why: coded('shell.evaluates') }
const COMPARES_NUMBERS = /^-(?:eq|ne|lt|le|gt|ge)$/

/** What a node, apart from its children, puts in the way of a wildcard rule. */
export function obstacleIn(node: SyntaxNode, scope: Scope): Obstacle | undefined {
  switch (node.type) {
    case 'SimpleExpansion':
      return readsEnvironment(node.text.slice(1), scope)
    case 'ParameterExpansion': {
      const { operation, index, prefix } = node
      const isPlain =
        !operation ||
        ['Remove', 'Replace', 'CaseModification'].includes(operation.type) ||
        (operation.type === 'Default' && !operation.operator.includes('='))
      return isPlain && !index && prefix !== '!' ? readsEnvironment(node.parameter, scope) : EVALUATES
    }
    case 'ArithmeticExpansion':
      return /^\$[\d\s()[\]+\-*/%<>=!&|^]*$/.test(node.text) ? undefined : EVALUATES
    case 'TestBinary': {
      const isNumbers = [node.left, node.right].every(({ text }) => /^(?:\d+|\$[?#])$/.test(text))
      return COMPARES_NUMBERS.test(node.operator) && !isNumbers ? EVALUATES : undefined
    }
    case 'TestUnary':
      return node.operator === '-v' || node.operator === '-R' ? EVALUATES : undefined
    case 'Assignment':
      return node.index || node.value.type === 'ArrayValue' ? EVALUATES : undefined
    case 'CommandExpansion':
      return node.text.startsWith('${') || !node.script ? EVALUATES : undefined
    case 'ArithmeticCommand':
    case 'ArithmeticFor':
      return EVALUATES
    case 'Coproc':
    case 'Select':
      return { kind: 'code', why: coded('shell.keyword', { keyword: node.type.toLowerCase() }) }
    case 'Function':
      return { kind: 'code', why: coded('shell.function', { name: node.name.text }) }
    default:
      return undefined
  }
}

function readsEnvironment(name: string, scope: Scope): Obstacle | undefined {
  const isKnown = lookUp(scope, name) !== undefined || isPublic(name)
  return isKnown ? undefined : { kind: 'value', why: coded('shell.environment', { name }) }
}
