/** A shorter key is a placeholder for a gateway, and may well be an ordinary word. */
const MIN_LENGTH = 16

/** The keys and tokens that this supervisor knows. The database blanks them in whatever it writes. */
export class Secrets {
  /** Each spelling of a secret, and what stands in its place. */
  readonly #blanks = new Map<string, string>()

  add(secret: string, name = 'API key'): void {
    if (secret.length < MIN_LENGTH) return
    // Most text is stored inside JSON. That spelling goes first, since it may contain the plain one.
    for (const spelling of [JSON.stringify(secret).slice(1, -1), secret])
      this.#blanks.set(spelling, `[${name} withheld]`)
  }

  /** Plain text or JSON, without the secrets. That includes one that a title or a summary has cut short. */
  blank(text: string): string {
    for (const [secret, blank] of this.#blanks) {
      const head = secret.slice(0, MIN_LENGTH)
      if (!text.includes(head)) continue
      text = text.replaceAll(secret, blank)
      for (let length = secret.length - 1; length >= MIN_LENGTH && text.includes(head); length--)
        text = text.replaceAll(`${secret.slice(0, length)}…`, blank)
    }
    return text
  }
}
