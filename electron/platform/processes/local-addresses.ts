const MAX_ADDRESSES = 5
const MAX_LINE_CHARS = 2000

const ADDRESS =
  /(?<![\w./@-])(https?:\/\/)?((?:[a-z\d-]{1,63}\.)?localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\])(:\d{2,5})?(?![\w@-]|[.:]\w)(\/[^\s"'`<>()]*)?/gi

/** Finds the addresses on this machine in a program's plain output: the first that it names for each port. */
export class LocalAddresses {
  readonly #byPort = new Map<string, string>()
  #lastLine = ''

  read(text: string): void {
    const all = this.#lastLine + text
    const end = all.lastIndexOf('\n') + 1
    collect(all.slice(0, end), this.#byPort)
    this.#lastLine = all.slice(end).slice(-MAX_LINE_CHARS)
  }

  /** One in an unfinished line is not remembered, since it may grow. */
  get all(): string[] {
    return [...collect(this.#lastLine, new Map(this.#byPort)).values()]
  }
}

function collect(text: string, byPort: Map<string, string>): Map<string, string> {
  for (const [, scheme, host = '', port = '', path = ''] of text.matchAll(ADDRESS)) {
    if (byPort.size >= MAX_ADDRESSES) break
    // Without a scheme, a number is as likely a client's address in a log.
    if (!scheme && (!port || host === '127.0.0.1' || host === '[::1]')) continue
    const name = host === '0.0.0.0' || host === '[::]' ? 'localhost' : host
    const url = URL.parse(`${scheme ?? 'http://'}${name}${port}${path.replace(/[.,;:]$/, '')}`)
    if (url && url.href.length < MAX_LINE_CHARS && !byPort.has(url.port)) byPort.set(url.port, url.href)
  }
  return byPort
}
