/** By their names in lower case. */
export type ApiHeaders = Record<string, string>

export const WORKSPACE_HEADER = 'anthropic-workspace-id'

/** Reads ANTHROPIC_CUSTOM_HEADERS: `Name: value` on each line. `badLine` is the number of the first that is not. */
export function parseHeaders(text = ''): { headers: ApiHeaders; badLine: number | undefined } {
  const headers: ApiHeaders = {}
  let badLine: number | undefined
  // Most shells leave a typed \n as it is.
  for (const [index, line] of text.split(/\r?\n|\\n(?=[\w-]+:)/).entries()) {
    const [, name, value = ''] = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:([\t -~\xa0-\xff]*)$/.exec(line.trim()) ?? []
    // An empty value is mostly a variable that was not set, and the API refuses an empty workspace.
    if (name && value.trim()) headers[name.toLowerCase()] = value.trim()
    else if (!name && line.trim()) badLine ??= index + 1
  }
  return { headers, badLine }
}
