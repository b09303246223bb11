import { Document, isMap, isScalar, isSeq, Scalar, YAMLSeq, parseDocument, type Node } from 'yaml'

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
  else if (isScalar(old) && old.type?.startsWith('QUOTE')) node.type = old.type
  return node
}

function listNode(names: string[], old: unknown): Node {
  if (!isSeq(old) && names.length > 0) return scalarNode(names.join(', '), old)
  const items = isSeq(old) ? old.items : []
  const list = new YAMLSeq()
  list.flow = isSeq(old) && old.flow
  list.items = names.map(
    (name) => items.find((item) => isScalar(item) && item.value === name) ?? scalarNode(name, items[0]),
  )
  return list
}
