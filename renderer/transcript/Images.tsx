import type { ReactNode } from 'react'
import type { Content } from '#shared/transcript'

export function Images({ content, alt }: { content: readonly Content[]; alt: string }): ReactNode {
  return content
    .filter((block) => block.type === 'image')
    .map(({ source }, index) => (
      <img
        key={index}
        className="transcript-image"
        src={`data:${source.media_type};base64,${source.data}`}
        alt={alt}
      />
    ))
}
