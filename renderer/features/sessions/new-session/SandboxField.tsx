import { useId, type ReactNode } from 'react'
import type { RuntimeInfo } from '#shared/runtimes'
import { Checkbox } from '../../../ui/Field'
import { t } from '../../../ui/language'
import { takes } from './form'
import { edit } from './store'

export function SandboxField({
  checked,
  runtime,
}: {
  checked: boolean
  runtime: RuntimeInfo | undefined
}): ReactNode {
  const hintId = useId()
  const isOffered = takes(runtime, 'sandbox')
  const agent = runtime?.title ?? ''
  return (
    <div>
      {/* It stays on for an agent that has none, so that only the user can give it up. */}
      <Checkbox
        checked={checked}
        disabled={!isOffered && !checked}
        aria-describedby={hintId}
        onChange={(sandbox) => edit({ sandbox })}
      >
        {t('Run commands in the sandbox')}
      </Checkbox>
      <p id={hintId} className="muted small">
        {!isOffered
          ? t('{{agent}} has no sandbox that Treeline can turn on.', { agent })
          : runtime?.choices
            ? t('{{agent}} uses its own sandbox, with its own limits.', { agent })
            : t(
                'They need no prompt there, write only in the working folders, and reach only the hosts that you allow.',
              )}
      </p>
    </div>
  )
}
