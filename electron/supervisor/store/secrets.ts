import { basename } from 'node:path'
import { parseHeaders, type ApiHeaders } from '#shared/api-headers'
import { plainLine, type Output } from '#shared/commands'
import type { Environment } from '#shared/session-options'

/** A shorter secret could be a part of other text, so it is blanked only where it stands as a whole word. */
const MIN_LENGTH = 16
/** What gateways take in place of a key, such as `not-needed` or `llama3`. To blank it would spoil ordinary text. */
const PLACEHOLDER =
  /^(?:.{0,5}|[-+\d.]+|[A-Z]?[a-z]+(?:[-_ ][a-z]+)*|[A-Z]+(?:[-_ ][A-Z]+)*|(?:[A-Za-z][a-z]{2,}[-_ ]?)+[\d.]{0,3})$/
/** A line of a diff that gives a value to a variable. */
const ASSIGNMENT = /^([-+ ][ \t#\uFEFF]*(?:export[ \t]+)?[\w.-]+[ \t]*=[ \t]*)\S.*$/gm
/** A line of a diff that is part of a key or a certificate, whose value spans many. */
const BASE64_LINE = /^([-+ ][ \t]*)[A-Za-z\d+/]{16,}=*["']?$/gm
/** Git heads a hunk with an earlier line, which it may cut before whatever marks that as secret. */
const HUNK_HEADING = /^(@@ .*? @@).+/gm
/** A line that ends in this much of a secret is taken to be printing it. */
const MIN_START = 8
/** Other headers hold such things as a project's name, which must not vanish from transcripts. */
const SECRET_NAME = /auth|key|token|secret|pass|cookie|credential|signature/i
/** A short value counts only under a name that ends so. `x-portkey-aws-region` holds an ordinary word. */
const SECRET_LAST = new RegExp(`(?:${SECRET_NAME.source})[a-z]*$`, 'i')

/** The API keys in an environment, used or not, except placeholders. */
export function keysIn(env: Environment): string[] {
  return [env.ANTHROPIC_API_KEY, env.ANTHROPIC_AUTH_TOKEN]
    .map((key = '') => key.trim())
    .filter((key) => !isPlaceholder(key))
}

/** A `.env` file's diff without the values that look like anyone's secrets. Any other file's is left as it is. */
export function withoutDotenvSecrets(file: string, diff: string): string {
  if (!/(?:^|\.)env(?:\.|rc$|$)/i.test(basename(file)) || /\.[cm]?[jt]s$/.test(file)) return diff
  return diff
    .replace(HUNK_HEADING, '$1')
    .replace(BASE64_LINE, '$1[value withheld]')
    .replace(ASSIGNMENT, (line, name: string) =>
      SECRET_NAME.test(name) || /:\/\/.*@/.test(line) ? `${name}[value withheld]` : line,
    )
}

function isPlaceholder(secret: string): boolean {
  return secret.length < MIN_LENGTH && PLACEHOLDER.test(secret)
}

/** The keys and tokens that this supervisor knows. The database blanks them in whatever it writes. */
export class Secrets {
  /** Each spelling of a secret, and its replacement. */
  readonly #blanks = new Map<string, string>()

  add(secret: string, name = 'API key'): void {
    if (isPlaceholder(secret)) return
    // Most text is stored inside JSON. That spelling goes first, since it may contain the plain one.
    for (const spelling of [JSON.stringify(secret).slice(1, -1), secret])
      this.#blanks.set(spelling, `[${name} withheld]`)
  }

  addHeaders(headers: ApiHeaders): void {
    for (const [name, written] of Object.entries(headers)) {
      const value = written.replace(/^(Bearer|Basic) +/i, '')
      if ((value.length < MIN_LENGTH ? SECRET_LAST : SECRET_NAME).test(name)) this.add(value, 'header')
    }
  }

  /** The credentials for the API and for a proxy, among a shell's or a settings file's variables. */
  addEnvironment(env: Environment): void {
    for (const key of keysIn(env)) this.add(key)
    this.addHeaders(parseHeaders(env.ANTHROPIC_CUSTOM_HEADERS).headers)
    for (const [name, value] of Object.entries(env)) {
      // The whole address, since its password alone may be too short to tell from other words.
      if (/_proxy$/i.test(name) && value.includes('@')) this.add(value.trim(), 'proxy with its login')
    }
  }

  /** Plain text or JSON, without the secrets. That includes one that a title or a summary has cut short. */
  blank(text: string): string {
    for (const [secret, blank] of this.#blanks) {
      const head = secret.slice(0, MIN_LENGTH)
      if (!text.includes(head)) continue
      const whole = text
      text = whole.replaceAll(secret, (_, at: number) =>
        secret.length >= MIN_LENGTH || standsAlone(whole, at, at + secret.length) ? blank : secret,
      )
      for (let length = secret.length - 1; length >= MIN_LENGTH && text.includes(head); length--)
        text = text.replaceAll(`${secret.slice(0, length)}…`, blank)
    }
    return text
  }

  /** As `blank`. Git heads a hunk with an earlier line, which it may cut in the middle of a secret. */
  blankDiff(diff: string): string {
    return this.blank(diff).replace(/^@@.*/gm, (header) => this.blankLine(header))
  }

  /** As `blank`, for a line that may be unfinished or cut, and so end in the start of a secret. */
  blankLine(line: string): string {
    const text = this.blank(line)
    for (const [secret, blank] of this.#blanks) {
      if (secret.length < MIN_LENGTH) continue
      const start = secret.slice(0, MIN_START)
      for (let at = text.indexOf(start); at !== -1; at = text.indexOf(start, at + 1))
        if (secret.startsWith(text.slice(at).replace(/…$/, ''))) return text.slice(0, at) + blank
    }
    return text
  }

  /** A line with a secret loses its colours, since they may change in the middle of the secret. */
  blankOutput<T extends Output>(output: T): T {
    const lines = output.lines.map((line) => {
      const plain = plainLine(line)
      const text = this.blankLine(plain)
      return text === plain ? line : [{ text }]
    })
    return { ...output, lines }
  }
}

/** In JSON, a line break or a tab before it ends in a letter. */
function standsAlone(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - 2), start)
  return (!/\w$/.test(before) || /^\\[nrt]$/.test(before)) && !/\w/.test(text.charAt(end))
}
