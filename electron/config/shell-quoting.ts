/** How a shell would read the next character of a command. */
export type Quoting = 'bare' | 'single' | 'double' | 'unknown'

/** Here-documents, arithmetic, backticks and the like, inside which quotes do not protect text. */
const UNCLEAR = /^(?:<<(?!<)|`|\$?\(\(|\[\[|\$\[|\$'|\$\{|\\$|\$$|case$|\w+\[)/
const TOKEN = /\$\{\w+\}|\\[^]?|<<<?|\$?\(\(|\$[([{']|\[\[|\$$|\w+\[?|[^]/y

/** The quoting in force at the end of a command's beginning. */
export function quotingAfter(start: string): Quoting {
  const open: string[] = []
  const tokens = new RegExp(TOKEN)
  for (let match = tokens.exec(start); match; match = tokens.exec(start)) {
    const [token] = match
    const inDouble = open.at(-1) === '"'
    const startsComment = token === '#' && /^[\s;&|()]?$/.test(start.charAt(match.index - 1))
    if (!inDouble && (token === "'" || startsComment)) {
      const end = start.indexOf(startsComment ? '\n' : "'", tokens.lastIndex)
      if (end === -1) return startsComment ? 'unknown' : 'single'
      tokens.lastIndex = end + 1
    } else if (UNCLEAR.test(token) && !/^\$\{\w+\}$/.test(token)) {
      if (!inDouble || /^[`$\\]/.test(token)) return 'unknown'
    } else if (token === (inDouble ? '"' : ')')) {
      open.pop()
    } else if (token === '$(' || (!inDouble && (token === '"' || token === '('))) {
      open.push(token)
    }
  }
  return open.at(-1) === '"' ? 'double' : 'bare'
}

/** The text as it must be written there to stay text, or undefined if no way of writing it is sure to. */
export function quote(text: string, quoting: Quoting): string | undefined {
  if (/^[\p{L}\p{N}_@%+:,./-]+$/u.test(text)) return text
  const inSingle = text.replaceAll("'", `'\\''`)
  switch (quoting) {
    case 'bare':
      return `'${inSingle}'`
    case 'single':
      return inSingle
    case 'double':
      return text.replace(/[\\"$`]/g, '\\$&')
    case 'unknown':
      return text === '' ? text : undefined
  }
}

/** Divides typed arguments at spaces, except inside quotes. An apostrophe within a word is no quote. */
export function splitWords(text: string): string[] {
  return Array.from(
    text.matchAll(/"([^"]*)"(?!\S)|'([^']*)'(?!\S)|([^\s"'=]+=)(["'])(.*?)\4(?!\S)|\S+/g),
    ([word, double, single, option, , value]) => double ?? single ?? (option ? `${option}${value}` : word),
  )
}
