import { forEachChild, parse, type AndOr, type For, type ParsedScript, type SyntaxNode } from 'unbash'
import { coded } from '#shared/language/coded'
import { isKnown, unknown } from './arg'
import { obstacleIn } from './expansions'
import { Findings, TooComplex, type Place } from './findings'
import type { Walk } from './invocation'
import { always, either, firstScope, forget, merge, type Outcome, type Scope } from './scope'
import type { Script } from './script'
import { outputOf, readCommand, readRedirects, setVariable } from './simple-command'
import { expandWord } from './words'

/** Nobody can vouch for a longer command by a rule, though it is still searched for what is denied. */
const MAX_ALLOWABLE_LENGTH = 10_000
const MAX_READABLE_LENGTH = 200_000
const MAX_DEPTH = 200

/** Works out what a command would do, from its text alone and any `variables` that are given. */
export function readScript(
  source: string,
  cwd: string,
  home: string,
  variables: [string, string][] = [],
): Script {
  const findings = new Findings(source)
  const place = { text: source, scope: firstScope(cwd, [...variables, ['HOME', home]]), nested: false }
  if (source.length > MAX_ALLOWABLE_LENGTH) {
    findings.obstruct(place, 'unreadable', coded('shell.tooLong', { limit: MAX_ALLOWABLE_LENGTH }))
  }
  try {
    new ScriptWalk(findings, cwd).readCode(source, place)
  } catch (error) {
    if (!(error instanceof TooComplex)) throw error
    findings.doubt(place, 'unreadable', coded('shell.tooLarge'))
    findings.script.unfinished = true
  }
  return findings.script
}

/** Follows control flow, to know each command's folder and variables. Commands themselves are read elsewhere. */
class ScriptWalk implements Walk {
  #depth = 0

  constructor(
    readonly findings: Findings,
    readonly cwd: string,
  ) {}

  readCode(text: string, place: Place): Outcome {
    if (text.length > MAX_READABLE_LENGTH) throw new TooComplex()
    this.findings.spend(text.length / 100)
    return this.#visit(parse(text), { ...place, text })
  }

  #visit(node: SyntaxNode, place: Place): Outcome {
    this.findings.spend(
      1 + (node.type === 'Word' || node.type === 'HereDocBody' ? node.text.length / 100 : 0),
    )
    if (++this.#depth > MAX_DEPTH) throw new TooComplex()
    const obstacle = obstacleIn(node, place.scope)
    if (obstacle) this.findings.obstruct(place, obstacle.kind, obstacle.why)
    const outcome = this.#follow(node, place)
    this.#depth--
    return outcome
  }

  #follow(node: SyntaxNode, place: Place): Outcome {
    const { scope } = place
    switch (node.type) {
      case 'Script':
        return this.#script(node, place)
      case 'CompoundList':
        return this.#sequence(node.commands, place)
      case 'BraceGroup':
        return this.#visit(node.body, place)
      case 'Statement': {
        const outcome = this.#visit(node.command, place)
        return node.background ? always(scope) : outcome
      }
      case 'AndOr':
        return this.#andOr(node, place)
      case 'Pipeline': {
        this.#chain(node.commands, node.operators, place)
        const outcomes = node.commands.map((command, index) => {
          const feeder = node.commands[index - 1]
          return this.#visit(command, { ...place, input: feeder ? outputOf(feeder) : place.input })
        })
        const [only] = outcomes
        return always(only && outcomes.length === 1 ? either(only) : scope)
      }
      case 'Command':
        this.#children(node, place)
        return readCommand(node, place, this)
      case 'Redirected': {
        const input = readRedirects(node.redirects, place, this.findings)
        return always(this.#children(node, { ...place, input }))
      }
      case 'For':
        return always(this.#forLoop(node, place))
      case 'While':
      case 'ArithmeticFor':
      case 'Select':
        return always(this.#repeat(scope, (each) => this.#children(node, { ...place, scope: each })))
      case 'Function': {
        // It may be called later from any folder, and with any values.
        const later = forget(
          { ...scope, lost: true },
          [...scope.variables.keys()].filter((name) => name !== 'HOME'),
        )
        const after = this.#children(node, { ...place, scope: later })
        return always(after === later ? scope : merge(scope, after))
      }
      case 'Subshell':
      case 'CommandExpansion':
      case 'ProcessSubstitution':
      case 'ArithmeticCommandExpansion':
      case 'Coproc':
        this.#children(node, place)
        return always(scope)
      default:
        return always(this.#children(node, place))
    }
  }

  /** Visits each child as something that may or may not run. */
  #children(node: SyntaxNode, place: Place): Scope {
    let { scope } = place
    forEachChild(node, (child) => {
      scope = merge(scope, either(this.#visit(child, { ...place, scope })))
    })
    return scope
  }

  #script(script: ParsedScript, outer: Place): Outcome {
    const place = { ...outer, text: script.source ?? outer.text }
    const [error] = script.errors ?? []
    if (error) this.findings.doubt(place, 'unreadable', coded('shell.syntax', { error: error.message }))
    return this.#sequence(script.commands, place)
  }

  #sequence(statements: readonly SyntaxNode[], place: Place): Outcome {
    this.#chain(statements, [], place)
    return statements.reduce(
      (before, statement) => this.#visit(statement, { ...place, scope: either(before) }),
      always(place.scope),
    )
  }

  #andOr({ commands, operators }: AndOr, place: Place): Outcome {
    this.#chain(commands, operators, place)
    return commands.reduce(({ ok, failed }, command, index) => {
      const operator = operators[index - 1]
      const next = this.#visit(command, { ...place, scope: operator === '||' ? failed : ok })
      return {
        ok: operator === '||' ? merge(ok, next.ok) : next.ok,
        failed: operator === '&&' ? merge(failed, next.failed) : next.failed,
      }
    }, always(place.scope))
  }

  #chain(nodes: readonly SyntaxNode[], operators: readonly string[], { text }: Place): void {
    if (nodes.length < 2) return
    const links = nodes.flatMap(({ pos, end }, index) => [text.slice(pos, end), operators[index] ?? ';'])
    const chain = links.slice(0, -1).join(' ')
    this.findings.spend(chain.length / 100)
    this.findings.script.chains.push(chain)
  }

  /** Goes through the body once for each word, so that `cat "$f"` is checked as each file. */
  #forLoop({ name, wordlist, body }: For, place: Place): Scope {
    for (const word of wordlist ?? []) this.#visit(word, place)
    const words = wordlist?.flatMap((word) => expandWord(word, place.scope)) ?? []
    const values = words.length > 0 && words.every(isKnown) ? words : [unknown(`$${name.value}`)]
    const pass = (scope: Scope): Scope => either(this.#visit(body, { ...place, scope }))
    return values.reduce((before, value) => {
      const bound = (scope: Scope): Scope =>
        setVariable(name.value, value, { ...place, scope }, this.findings)
      const after =
        value.kind === 'literal'
          ? pass(bound(before))
          : this.#repeat(bound(before), (each) => pass(bound(each)))
      return merge(before, after)
    }, place.scope)
  }

  /** Goes through a loop until another pass would teach nothing new. */
  #repeat(before: Scope, pass: (scope: Scope) => Scope): Scope {
    const after = merge(before, pass(before))
    return after === before ? before : this.#repeat(after, pass)
  }
}
