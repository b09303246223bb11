import { useState, type ReactNode } from 'react'
import type { ImageBlock } from '#shared/transcript'
import { t } from '../../../ui/language'
import { Dialog } from '../../../ui/Dialog'

/** An image that a click shows at the window's size. */
export function Picture({ block: { source }, alt }: { block: ImageBlock; alt: string }): ReactNode {
  const [isEnlarged, setIsEnlarged] = useState(false)
  const src = `data:${source.media_type};base64,${source.data}`
  const toggle = (): void => {
    setIsEnlarged(!isEnlarged)
  }
  return (
    <>
      <button type="button" className="transcript-image" title={t('Enlarge')} onClick={toggle}>
        <img src={src} alt={alt} />
      </button>
      {isEnlarged && (
        <Dialog title={alt} onClose={toggle}>
          <img className="enlarged-image" src={src} alt={alt} />
        </Dialog>
      )}
    </>
  )
}
