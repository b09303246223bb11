import { Import } from 'lucide-react'
import type { ReactNode } from 'react'
import { t } from '../../../ui/language'
import { openImport } from '../../../data/navigation'
import { Button, type ButtonProps } from '../../../ui/Button'

export function ImportButton({ children = t('Import from Claude Code'), ...rest }: ButtonProps): ReactNode {
  return (
    <Button icon={Import} onClick={openImport} {...rest}>
      {children}
    </Button>
  )
}
