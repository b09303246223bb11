import type { CommandExpansionPart, HereDoc, Word, WordPart } from 'unbash'
import { literal, quote, unknown, type Arg } from './args'
import { escapePattern, expandBraces, hasWildcard, unescapePattern } from './patterns'
import { isPublic, lookUp, type Scope } from './scope'

/** A stretch of a word. An unknown one is `tame` if it cannot split, and `public` if it is no option either. */
interface Piece {
  pattern: string
  unknown?: 'public' | 'tame' | 'wild'
}

/** The arguments that a word becomes, short of looking at the file system. */
export function expandWord(word: Word, scope: Scope): Arg[] {
  const loopValue = lookUp(scope, /^"?\$\{?(\w+)\}?"?$/.exec(word.text)?.[1] ?? '')
  if (loopValue?.kind === 'glob') return [{ ...loopValue, source: word.text }]
  const pieces = piecesOfWord(word, scope, false)
  const pattern = pieces.map((piece) => piece.pattern).join('')
  const patterns = expandBraces(pattern)
  const kind = patterns ? unknownKind(pieces) : 'unknown'
  const args = (patterns ?? [pattern]).map((each) => argOf(each, kind, word, scope))
  return args.length === 1
    ? args.map((arg) => ({ ...arg, source: word.text }))
    : args.filter((arg) => arg.text !== '')
}

/** The value of an assignment or a here-string, which is neither split nor matched against files. */
export function expandValue(word: Word, scope: Scope): Arg {
  const pieces = piecesOfWord(word, scope, true)
  const isUnknown = pieces.some((piece) => piece.unknown)
  const arg = argOf(
    pieces.map((piece) => piece.pattern).join(''),
    isUnknown ? 'unknown' : undefined,
    word,
    scope,
  )
  return { kind: arg.kind === 'glob' ? 'literal' : arg.kind, text: arg.text, source: word.text }
}

export function hereDocText({ delimiter, body }: HereDoc): Arg {
  return delimiter?.quoted || !/[$`\\]/.test(body.text) ? literal(body.text) : unknown(body.text)
}

function unknownKind(pieces: readonly Piece[]): 'prose' | 'unknown' | undefined {
  const first = pieces.findIndex((piece) => piece.unknown)
  if (first === -1) return undefined
  if (pieces.some((piece) => piece.unknown === 'wild' || hasWildcard(piece.pattern))) return 'unknown'
  const head = pieces.slice(0, first).reduce((text, piece) => text + piece.pattern, '')
  const mayNameOption = head === '' ? pieces[first]?.unknown === 'tame' : /^-[-\w]*$/.test(head)
  return mayNameOption ? 'unknown' : 'prose'
}

const TILDE = /^([a-z_]\w*=)?~/i

function argOf(written: string, kind: 'prose' | 'unknown' | undefined, word: Word, scope: Scope): Arg {
  const home = lookUp(scope, 'HOME')
  const isHome = home?.kind === 'literal' && /^(?:\w+=)?~(?:\/|$)/.test(word.text)
  const pattern = isHome
    ? written.replace(TILDE, (start) => start.slice(0, -1) + escapePattern(home.text))
    : written
  const text = unescapePattern(pattern)
  if (TILDE.test(pattern)) return unknown(text)
  if (kind) return { kind, text, source: text }
  return hasWildcard(pattern) ? { kind: 'glob', text, source: quote(text), pattern } : literal(text)
}

function piecesOfWord(word: Word, scope: Scope, unsplit: boolean): Piece[] {
  const { parts, text } = word
  // Braces and continued lines are dealt with first, so `$a{b,c}` reads the variables ab and ac.
  const splicesName =
    /\$\w*\\\n/.test(text) ||
    parts?.some(
      ({ type }, index) => type === 'BraceExpansion' && parts[index - 1]?.type === 'SimpleExpansion',
    )
  if (splicesName) return [opaque(text, 'wild')]
  return parts?.flatMap((part) => piecesOf(part, scope, unsplit)) ?? [bare(text)]
}

function piecesOf(part: WordPart, scope: Scope, quoted: boolean): Piece[] {
  switch (part.type) {
    case 'Literal':
      return [bare(part.text)]
    case 'Glob':
    case 'BraceExpansion':
      return [/['"$`]/.test(part.text) ? opaque(part.text, 'wild') : bare(part.text)]
    case 'SingleQuoted':
      return [known(part.value)]
    case 'AnsiCQuoted':
      return [known(part.value.replace(/\0.*/s, ''))]
    case 'DoubleQuoted':
    case 'LocaleString':
      return part.parts.flatMap((child) =>
        child.type === 'Literal' ? known(child.value) : piecesOf(child, scope, true),
      )
    case 'SimpleExpansion':
      return [variable(part.text.slice(1), part.text, scope, quoted)]
    case 'ParameterExpansion': {
      const { operation, prefix, index } = part
      const keepsValue = !operation || (operation.type === 'Default' && !operation.operator.includes('+'))
      const isPlain = keepsValue && !prefix && !index
      const piece = isPlain ? variable(part.parameter, part.text, scope, quoted) : undefined
      const isSettled = piece && (!operation || (!piece.unknown && piece.pattern !== ''))
      return [isSettled ? piece : opaque(part.text, quoted && !index ? 'tame' : 'wild')]
    }
    case 'CommandExpansion': {
      const text = quoted ? printedHereDoc(part) : undefined
      return [text === undefined ? opaque(part.text, quoted ? 'tame' : 'wild') : known(text)]
    }
    case 'ArithmeticExpansion':
      return [opaque(part.text, 'public')]
    case 'ProcessSubstitution':
      return [known('/dev/fd/63')]
    case 'ExtendedGlob':
      return [opaque(part.text, 'wild')]
  }
}

function bare(text: string): Piece {
  return { pattern: text.replace(/\\./gs, (escape) => (escape === '\\\n' ? '' : escape)) }
}

function known(text: string): Piece {
  return { pattern: escapePattern(text) }
}

function opaque(source: string, kind: Piece['unknown']): Piece {
  return { pattern: escapePattern(source), unknown: kind }
}

/** Longer values count as unknown, or `a=$a$a` repeated would fill the memory. */
const MAX_VALUE_LENGTH = 1024

function variable(name: string, source: string, scope: Scope, quoted: boolean): Piece {
  const value = lookUp(scope, name)
  const isWhole = value?.kind === 'literal' && (quoted || /^[^\s*?[]+$/.test(value.text))
  if (isWhole && value.text.length <= MAX_VALUE_LENGTH) return known(value.text)
  if (!value && isPublic(name)) return opaque(source, 'public')
  return opaque(source, quoted && name !== '@' ? 'tame' : 'wild')
}

/** The text of `$(cat <<'EOF' … EOF)`, which is how agents write a message of several lines. */
function printedHereDoc({ script }: CommandExpansionPart): string | undefined {
  const [statement, ...others] = script?.commands ?? []
  const command = statement?.command
  if (others.length > 0 || command?.type !== 'Command' || command.name?.text !== 'cat') return undefined
  const [input, ...rest] = [...command.prefix, ...command.suffix]
  if (rest.length > 0 || input?.type !== 'HereDoc' || input.descriptor) return undefined
  const { kind, text } = hereDocText(input)
  if (kind !== 'literal') return undefined
  const lines = text.split('\n').map((line) => (input.operator === '<<-' ? line.replace(/^\t+/, '') : line))
  return lines.slice(0, lines.findLastIndex(Boolean) + 1).join('\n')
}
