import { common, createLowlight } from 'lowlight'

export interface Token {
  text: string
  /** The class of highlight.js, such as `hljs-keyword`. */
  scope?: string
}

const lowlight = createLowlight(common)
lowlight.registerAlias({ bash: ['zsh'], json: ['jsonl', 'json5'], xml: ['vue', 'svelte'] })

type Node = ReturnType<typeof lowlight.highlight>['children'][number]

/** The tokens of each line, or null for a language that is not known. Guessing one is slow and often wrong. */
export function tokenize(code: string, language: string): Token[][] | null {
  if (!lowlight.registered(language)) return null
  const lines: Token[][] = [[]]
  const visit = (node: Node, scope?: string): void => {
    if (node.type === 'element') {
      const { className } = node.properties
      for (const child of node.children) visit(child, Array.isArray(className) ? className.join(' ') : scope)
    } else if (node.type === 'text') {
      for (const [index, text] of node.value.split('\n').entries()) {
        if (index > 0) lines.push([])
        if (text) lines.at(-1)?.push({ text, scope })
      }
    }
  }
  for (const node of lowlight.highlight(language, code).children) visit(node)
  return lines
}
