import { useState, type ComponentProps, type ReactNode } from 'react'
import type { PermissionMode } from '#shared/permissions'
import { t } from './language'
import { ConfirmDialog } from './ConfirmDialog'
import { Select } from './Select'

/** A select of the mode that agents will run in. It asks before it lets them bypass prompts. */
export function ModeSelect<Mode extends PermissionMode | ''>({
  onChange,
  ...select
}: ComponentProps<typeof Select<Mode>>): ReactNode {
  const [asked, setAsked] = useState<Mode>()
  return (
    <>
      <Select
        {...select}
        onChange={(mode) => {
          if (mode === 'bypassPermissions') setAsked(mode)
          else onChange(mode)
        }}
      />
      {asked && (
        <ConfirmDialog
          title={t('Bypass prompts in this session?')}
          confirmation={t('Bypass prompts')}
          action={() => {
            onChange(asked)
            return Promise.resolve()
          }}
          onClose={() => {
            setAsked(undefined)
          }}
        >
          <p>
            {t(
              'Its agents will run commands and change files without asking you, including any call that is waiting now. Your deny rules still apply.',
            )}
          </p>
        </ConfirmDialog>
      )}
    </>
  )
}
