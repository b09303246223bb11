import type { ReactNode } from 'react'
import { language, t } from './language'
import { Button } from './Button'

/** Nothing if no line is held back. */
export function MoreLines({ count, onShow }: { count: number; onShow: (all: true) => void }): ReactNode {
  if (count === 0) return null
  const lines = count.toLocaleString(language)
  return (
    <Button
      variant="quiet"
      small
      onClick={() => {
        onShow(true)
      }}
    >
      {t('Show {{lines}} more lines', { count, lines, one: 'Show 1 more line' })}
    </Button>
  )
}
