import { forEachChild, parse, type AndOr, type For, type ParsedScript, type SyntaxNode } from 'unbash'
import { coded } from '#shared/language/coded'
import { isKnown, unknown } from './args'
import type { Walk } from './invocation'
import {
  always,
  either,
  firstScope,
  forget,
  isPublic,
  lookUp,
  merge,
  type Outcome,
  type Scope,
} from './scope'
import { ScriptBuilder, TooComplex, type Obstacle, type Script, type ShellContext } from './script'
import { outputOf, readCommand, readRedirects, setVariable } from './simple-command'
import { expandWord } from './words'

/** No rule allows a longer command, but deny rules are still checked against it. */
const MAX_ALLOWABLE_LENGTH = 10_000
const MAX_READABLE_LENGTH = 200_000
const MAX_DEPTH = 200

export interface Place {
  /** Where the command starts. */
  start: string
  /** Where git is known to find the agent's own repository. */
  own: string
}

/** Works out what a command would do, from its text alone and any `variables` that are given. */
export function readScript(
  source: string,
  { start, own }: Place,
  home: string,
  variables: [string, string][] = [],
): Script {
  const builder = new ScriptBuilder(source)
  const context = { text: source, scope: firstScope(start, [...variables, ['HOME', home]]), nested: false }
  if (source.length > MAX_ALLOWABLE_LENGTH) {
    builder.obstruct(context, 'unreadable', coded('shell.tooLong', { limit: MAX_ALLOWABLE_LENGTH }))
  }
  try {
    new ScriptWalk(builder, own).readCode(source, context)
  } catch (error) {
    if (!(error instanceof TooComplex)) throw error
    builder.doubt(context, 'unreadable', coded('shell.tooLarge'))
    builder.script.unfinished = true
  }
  return builder.script
}

/** Follows control flow, to know each command's folder and variables. Commands themselves are read elsewhere. */
class ScriptWalk implements Walk {
  #depth = 0

  constructor(
    readonly builder: ScriptBuilder,
    readonly cwd: string,
  ) {}

  readCode(text: string, context: ShellContext): Outcome {
    if (text.length > MAX_READABLE_LENGTH) throw new TooComplex()
    this.builder.spend(text.length / 100)
    return this.#visit(parse(text), { ...context, text })
  }

  #visit(node: SyntaxNode, context: ShellContext): Outcome {
    this.builder.spend(1 + (node.type === 'Word' || node.type === 'HereDocBody' ? node.text.length / 100 : 0))
    if (++this.#depth > MAX_DEPTH) throw new TooComplex()
    const obstacle = obstacleIn(node, context.scope)
    if (obstacle) this.builder.obstruct(context, obstacle.kind, obstacle.why)
    const outcome = this.#follow(node, context)
    this.#depth--
    return outcome
  }

  #follow(node: SyntaxNode, context: ShellContext): Outcome {
    const { scope } = context
    switch (node.type) {
      case 'Script':
        return this.#script(node, context)
      case 'CompoundList':
        return this.#sequence(node.commands, context)
      case 'BraceGroup':
        return this.#visit(node.body, context)
      case 'Statement': {
        const outcome = this.#visit(node.command, context)
        return node.background ? always(scope) : outcome
      }
      case 'AndOr':
        return this.#andOr(node, context)
      case 'Pipeline': {
        this.#chain(node.commands, node.operators, context)
        const outcomes = node.commands.map((command, index) => {
          const feeder = node.commands[index - 1]
          return this.#visit(command, { ...context, input: feeder ? outputOf(feeder) : context.input })
        })
        const [only] = outcomes
        return always(only && outcomes.length === 1 ? either(only) : scope)
      }
      case 'Command':
        this.#children(node, context)
        return readCommand(node, context, this)
      case 'Redirected': {
        const input = readRedirects(node.redirects, context, this.builder)
        return always(this.#children(node, { ...context, input }))
      }
      case 'For':
        return always(this.#forLoop(node, context))
      case 'While':
      case 'ArithmeticFor':
      case 'Select':
        return always(this.#repeat(scope, (each) => this.#children(node, { ...context, scope: each })))
      case 'Function': {
        // It may be called later from any folder, and with any values.
        const later = forget(
          { ...scope, lost: true },
          [...scope.variables.keys()].filter((name) => name !== 'HOME'),
        )
        const after = this.#children(node, { ...context, scope: later })
        return always(after === later ? scope : merge(scope, after))
      }
      case 'Subshell':
      case 'CommandExpansion':
      case 'ProcessSubstitution':
      case 'ArithmeticCommandExpansion':
      case 'Coproc':
        this.#children(node, context)
        return always(scope)
      default:
        return always(this.#children(node, context))
    }
  }

  /** Visits each child as something that may or may not run. */
  #children(node: SyntaxNode, context: ShellContext): Scope {
    let { scope } = context
    forEachChild(node, (child) => {
      scope = merge(scope, either(this.#visit(child, { ...context, scope })))
    })
    return scope
  }

  #script(script: ParsedScript, outer: ShellContext): Outcome {
    const context = { ...outer, text: script.source ?? outer.text }
    const [error] = script.errors ?? []
    if (error) this.builder.doubt(context, 'unreadable', coded('shell.syntax', { error: error.message }))
    return this.#sequence(script.commands, context)
  }

  #sequence(statements: readonly SyntaxNode[], context: ShellContext): Outcome {
    this.#chain(statements, [], context)
    return statements.reduce(
      (before, statement) => this.#visit(statement, { ...context, scope: either(before) }),
      always(context.scope),
    )
  }

  #andOr({ commands, operators }: AndOr, context: ShellContext): Outcome {
    this.#chain(commands, operators, context)
    return commands.reduce(({ ok, failed }, command, index) => {
      const operator = operators[index - 1]
      const next = this.#visit(command, { ...context, scope: operator === '||' ? failed : ok })
      return {
        ok: operator === '||' ? merge(ok, next.ok) : next.ok,
        failed: operator === '&&' ? merge(failed, next.failed) : next.failed,
      }
    }, always(context.scope))
  }

  #chain(nodes: readonly SyntaxNode[], operators: readonly string[], { text }: ShellContext): void {
    if (nodes.length < 2) return
    const links = nodes.flatMap(({ pos, end }, index) => [text.slice(pos, end), operators[index] ?? ';'])
    const chain = links.slice(0, -1).join(' ')
    this.builder.spend(chain.length / 100)
    this.builder.script.chains.push(chain)
  }

  /** Goes through the body once for each word, so that `cat "$f"` is checked as each file. */
  #forLoop({ name, wordlist, body }: For, context: ShellContext): Scope {
    for (const word of wordlist ?? []) this.#visit(word, context)
    const words = wordlist?.flatMap((word) => expandWord(word, context.scope)) ?? []
    const values = words.length > 0 && words.every(isKnown) ? words : [unknown(`$${name.value}`)]
    const pass = (scope: Scope): Scope => either(this.#visit(body, { ...context, scope }))
    return values.reduce((before, value) => {
      const bound = (scope: Scope): Scope =>
        setVariable(name.value, value, { ...context, scope }, this.builder)
      const after =
        value.kind === 'literal'
          ? pass(bound(before))
          : this.#repeat(bound(before), (each) => pass(bound(each)))
      return merge(before, after)
    }, context.scope)
  }

  /** Visits a loop's body again until the scope stops changing. */
  #repeat(before: Scope, pass: (scope: Scope) => Scope): Scope {
    const after = merge(before, pass(before))
    return after === before ? before : this.#repeat(after, pass)
  }
}

// Bash evaluates a variable's value again in arithmetic and subscripts, and `a[$(cmd)]` there runs cmd.
const EVALUATES: Obstacle = { kind: 'code', why: coded('shell.evaluates') }
const COMPARES_NUMBERS = /^-(?:eq|ne|lt|le|gt|ge)$/

/** Why a wildcard rule cannot cover this node, not counting its children. */
function obstacleIn(node: SyntaxNode, scope: Scope): Obstacle | undefined {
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
