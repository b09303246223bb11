import { Document, isMap, isNode, isScalar, isSeq, Scalar, YAMLSeq, parseDocument, type Node } from 'yaml'

export type Value = string | number | boolean | string[]

/**
 * The lines of `key: value`. `written` is the entry that they replace, if that is valid YAML: its comments,
 * its quotes and its kind of list are kept.
 */
export function entryLines(key: string, value: Value, written: string | undefined): string[] {
  const parsed = parseDocument(written ?? '', { logLevel: 'error' })
  const document: Document = isMap(parsed.contents) && parsed.errors.length === 0 ? parsed : new Document({})
  const [pair] = isMap(document.contents) ? document.contents.items : []
  const old = pair?.value
  const node = Array.isArray(value) ? listNode(value, old) : scalarNode(value, old)
  if (isScalar(old) || isSeq(old))
    Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore })
  if (pair) pair.value = node
  else document.set(key, node)
  const indentSeq = !/^-/m.test(written ?? '')
  return document.toString({ lineWidth: 0, flowCollectionPadding: false, indentSeq }).trimEnd().split('\n')
}

function scalarNode(value: string | number | boolean, old: unknown): Scalar {
  const node = new Scalar(value)
  if (typeof value !== 'string') return node
  if (value.includes('\n')) node.type = Scalar.BLOCK_LITERAL
  // Elsewhere a description's `\n` may be read as a line break.
  else if (value.includes('\\n')) node.type = Scalar.QUOTE_SINGLE
  else if (isScalar(old) && old.type?.startsWith('QUOTE')) node.type = old.type
  return node
}

function listNode(names: string[], old: unknown): Node {
  if (!isSeq(old) && names.length > 0) return scalarNode(names.join(', '), old)
  const items = isSeq(old) ? old.items : []
  const list = new YAMLSeq()
  list.flow = isSeq(old) && old.flow
  const kept = names.map((name) => items.find((item) => isScalar(item) && item.value === name))
  const gone = new Set(items.filter((item) => !kept.includes(item)))
  let previous = -1
  list.items = names.map((name, index) => {
    // A new name takes over the comments of the entry for the same tool, or else of the one in its place.
    const sameTool = [...gone].find((item) => toolOf(item) === toolOf(name))
    const inPlace = items[previous + 1]
    const isSpokenFor = names.some((other, at) => !kept[at] && toolOf(other) === toolOf(inPlace))
    const before = kept[index] ?? sameTool ?? (gone.has(inPlace) && !isSpokenFor ? inPlace : undefined)
    if (before) previous = items.indexOf(before)
    gone.delete(before)
    return kept[index] ?? Object.assign(scalarNode(name, before ?? items[0]), commentsOf(before))
  })
  return list
}

function toolOf(entry: unknown): string {
  return String(isMap(entry) ? entry.items[0]?.key : entry).replace(/\(.*/s, '')
}

function commentsOf(node: unknown): Pick<Scalar, 'comment' | 'commentBefore' | 'spaceBefore'> {
  if (!isNode(node)) return {}
  // YAML reads `- Bash(git commit: *) # why` as a map, and gives the comment to its value.
  const comment = node.comment ?? (isMap(node) ? commentsOf(node.items[0]?.value).comment : undefined)
  return { comment, commentBefore: node.commentBefore, spaceBefore: node.spaceBefore }
}
