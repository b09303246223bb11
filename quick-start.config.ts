// Keeps what a short-lived program does not use out of its start. tests/cli/start.test.ts holds the result.
import type { Plugin } from 'vite'

/** Each takes milliseconds to load, and most commands use none of them. Libraries name them without `node:`. */
const RARELY_USED =
  /\brequire\("((?:node:)?(?:child_process|fs\/promises|https|readline\/promises|tls|zlib))"\)/g

export const quickStart: Plugin = {
  name: 'quick-start',
  enforce: 'post',

  /** A bundler keeps every call at the top of a module, so one helper would bring its file's schemas, and zod. */
  transform(code, id) {
    if (!id.startsWith(`${import.meta.dirname.replaceAll('\\', '/')}/shared/`)) return
    const values = this.parse(code)
      .body.map((node) => (node.type === 'ExportNamedDeclaration' ? node.declaration : node))
      .flatMap((node) => (node?.type === 'VariableDeclaration' ? node.declarations : []))
      .flatMap(({ init }) =>
        init?.type === 'CallExpression' || init?.type === 'ObjectExpression' ? [init] : [],
      )
    return values.reduceRight(
      (text, { start, end }) =>
        `${text.slice(0, start)}/* @__PURE__ */ (() => (${text.slice(start, end)}))()${text.slice(end)}`,
      code,
    )
  },

  /** The proxy is a prototype, since a default import copies a module's own properties and keeps its prototype. */
  renderChunk: (code) =>
    code.replace(RARELY_USED, 'Object.create(new Proxy({}, { get: (_, name) => $&[name] }))'),
}
