import { memo, useDeferredValue, useState, type ReactNode } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { CodeBlock } from './Code'
import { t } from './language'
import { useLeadsAstray } from './machine'
import { markdownPieces } from './markdown-pieces'

/** The parser's time grows faster than its input, so a longer text is read in pieces. */
const WHOLE_CHARS = 20_000

const LONG_PIECE_CHARS = 2000

/** A link's or a footnote's definition, which other pieces may refer to. */
const DEFINITION = /^ {0,3}\[[^\]\n]+\]:/m

const PLUGINS = [remarkGfm]

const COMPONENTS: Components = {
  a: ({ href, children }) => <OutsideLink href={href}>{children}</OutsideLink>,
  // Fetching an image would tell its host whatever the model put in the address.
  img: ({ src, alt }) => (
    <OutsideLink href={src}>{alt ? t('Image: {{alt}}', { alt }) : t('Image')}</OutsideLink>
  ),
  pre: ({ node }) => {
    const [code] = node?.children ?? []
    if (code?.type !== 'element') return null
    const text = code.children.map((child) => (child.type === 'text' ? child.value : '')).join('')
    const [, language] = /^language-(.+)/.exec(String(code.properties.className)) ?? []
    return <CodeBlock code={text.replace(/\r?\n$/, '')} language={language} />
  },
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={t('Done')} />,
}

interface Props {
  children: string
  /** More text is on its way. */
  streaming?: boolean
}

/** A model's text. HTML in it stays text. */
export const Markdown = memo(function Markdown({ children, streaming }: Props): ReactNode {
  const [wasStreamed] = useState(streaming)
  const isCut = children.length > WHOLE_CHARS || (wasStreamed && (streaming || !DEFINITION.test(children)))
  return (
    <div className="markdown">
      {isCut ? (
        markdownPieces(children).map((piece, index) =>
          piece.kind === 'prose' ? (
            <GrowingProse key={index} text={piece.text} />
          ) : (
            <CodeBlock
              key={index}
              code={piece.text}
              language={piece.isClosed || !streaming ? piece.language : undefined}
            />
          ),
        )
      ) : (
        <Prose text={children} />
      )}
    </div>
  )
})

/**
 * A long paragraph or table is parsed again for each delta, which must not hold up typing. Nothing else is
 * deferred: each delta restarts deferred work, so a backlog would grow until it blocked the page at once.
 */
const GrowingProse = memo(function GrowingProse({ text }: { text: string }): ReactNode {
  const deferred = useDeferredValue(text)
  return <Prose text={text.length > LONG_PIECE_CHARS ? deferred : text} />
})

const Prose = memo(function Prose({ text }: { text: string }): ReactNode {
  return (
    <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
      {text}
    </ReactMarkdown>
  )
})

/** Anything but a web or mail address, such as a file's path, leads nowhere from this page. */
function OutsideLink({ href, children }: { href: string | undefined; children: ReactNode }): ReactNode {
  const leadsAstray = useLeadsAstray(href)
  if (!href || leadsAstray || !/^(https?:\/\/|mailto:)/i.test(href))
    return <span title={href}>{children}</span>
  return (
    <a className="link" href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  )
}
