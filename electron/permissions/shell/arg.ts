import { spelling } from '../paths/spelling'

/** One argument, as far as it can be known before the command runs. */
export interface Arg {
  /** A `prose` argument has an unknown part, but is surely one word and no option of unknown name. */
  kind: 'literal' | 'glob' | 'prose' | 'unknown'
  /** Its value, with what is unknown left as written. */
  text: string
  /** As written, quotes included. */
  source: string
  /** For a glob. */
  pattern?: string
}

export function literal(text: string): Arg {
  return { kind: 'literal', text, source: quote(text) }
}

export function unknown(text: string): Arg {
  return { kind: 'unknown', text, source: text }
}

export function isKnown({ kind }: Arg): boolean {
  return kind === 'literal' || kind === 'glob'
}

/** The text as one shell word. */
export function quote(text: string): string {
  return /^[^\s'"\\$`;&|<>()]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`
}

/** The program that a command runs, however its path and letter case are spelled. */
export function programOf([name]: readonly Arg[]): string {
  return spelling.program(name?.text ?? '').toLowerCase()
}

/** A set written as names between spaces, which keeps long tables readable. */
export function setOf(names: string): ReadonlySet<string> {
  return new Set(names.split(/\s+/).filter(Boolean))
}
