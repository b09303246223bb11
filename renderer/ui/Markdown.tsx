import { memo, type ReactNode } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import './code.css'
import './markdown.css'

const PLUGINS = [remarkGfm]

const COMPONENTS: Components = {
  a: ({ href, children }) => <OutsideLink href={href}>{children}</OutsideLink>,
  // Fetching an image would tell its host whatever the model put in the address.
  img: ({ src, alt }) => <OutsideLink href={src}>Image{alt && `: ${alt}`}</OutsideLink>,
  pre: ({ children }) => (
    <pre className="code-block" tabIndex={0}>
      {children}
    </pre>
  ),
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label="Done" />,
}

/** A model's text. HTML in it stays text. */
export const Markdown = memo(function Markdown({ children }: { children: string }): ReactNode {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {children}
      </ReactMarkdown>
    </div>
  )
})

/** Anything but a web or mail address, such as a file's path, leads nowhere from this page. */
function OutsideLink({ href, children }: { href: string | undefined; children: ReactNode }): ReactNode {
  if (!href || !/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{children}</span>
  return (
    <a className="link" href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  )
}
