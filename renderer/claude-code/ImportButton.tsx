import { Import } from 'lucide-react'
import type { ReactNode } from 'react'
import { t } from '../language'
import { openImport } from '../navigation/store'
import { Button, type ButtonProps } from '../ui/Button'

export function ImportButton({ children = t('Import from Claude Code'), ...rest }: ButtonProps): ReactNode {
  return (
    <Button icon={Import} onClick={openImport} {...rest}>
      {children}
    </Button>
  )
}
