import { findNodeAtLocation, parseTree, type JSONPath, type Node } from 'jsonc-parser'

// Edits to valid JSON that touch no other byte, so that removing what was added gives back the very same text.
// jsonc-parser's own edits lay out the lines around them anew.

/** The value at a path, in a text that may start with a byte-order mark. */
export function nodeAt(text: string, at: JSONPath): Node | undefined {
  const root = parseTree(text.replace(/^\ufeff/, ' '))
  return root && findNodeAtLocation(root, at)
}

/** Adds a last item to a list or, with `key`, to an object, laid out as the text around it is. */
export function append(text: string, container: Node, value: unknown, key?: string): string {
  const last = container.children?.at(-1)
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '
  const gap = last ? spaceBefore(text, last.offset) : lineStartOf(text, container) + unit
  const lineStart = /(\r\n?|\n)[ \t]*$/.exec(gap)?.[0]
  const written = lineStart
    ? JSON.stringify(value, null, unit).replaceAll('\n', lineStart)
    : JSON.stringify(value)
  const item = (lineStart ?? gap) + (key === undefined ? written : `${JSON.stringify(key)}: ${written}`)
  const at = last ? endOf(last) : container.offset + 1
  return text.slice(0, at) + (last ? `,${item}` : item + lineStartOf(text, container)) + text.slice(at)
}

/** Takes a value out of its list or, with its key, out of its object. */
export function remove(text: string, value: Node): string {
  const item = value.parent?.type === 'property' ? value.parent : value
  const { parent: container = item } = item
  const { children = [] } = container
  const index = children.indexOf(item)
  const [previous, next] = [children[index - 1], children[index + 1]]
  if (previous) return text.slice(0, endOf(previous)) + text.slice(endOf(item))
  if (next) return text.slice(0, item.offset) + text.slice(next.offset)
  const rest = text.slice(endOf(item))
  const closing = lineStartOf(text, container)
  return text.slice(0, container.offset + 1) + (rest.startsWith(closing) ? rest.slice(closing.length) : rest)
}

function endOf({ offset, length }: Node): number {
  return offset + length
}

function spaceBefore(text: string, offset: number): string {
  return text.slice(text.slice(0, offset).trimEnd().length, offset)
}

/** A line end, and the indent of the line on which the node starts. */
function lineStartOf(text: string, { offset }: Node): string {
  const [lineEnd = '\n'] = /\r\n?|\n/.exec(text) ?? []
  const line =
    text
      .slice(0, offset)
      .split(/[\r\n]/)
      .at(-1) ?? ''
  return lineEnd + line.replace(/[^ \t].*/s, '')
}
