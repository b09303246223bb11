import { KeyRound, X } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { rich, t } from '../../../ui/language'
import { openDialog } from '../../../data/navigation'
import { useOverview } from '../../../data/overview/store'
import { Banner } from '../../../ui/Banner'
import { Button } from '../../../ui/Button'

function openKeyForm(): void {
  openDialog('key')
}

/** For the whole window: there is no key, or it could not be kept. */
export function KeyBanner(): ReactNode {
  const keySource = useOverview(({ app }) => app.keySource)
  const [hiddenFor, setHiddenFor] = useState<typeof keySource>()

  if (hiddenFor === keySource) return null
  const hide = (
    <Button
      variant="quiet"
      icon={X}
      label={t('Hide this notice')}
      onClick={() => {
        setHiddenFor(keySource)
      }}
    />
  )
  if (keySource === null) {
    return (
      <Banner
        tone="warning"
        icon={KeyRound}
        title={t('There is no API key.')}
        action={
          <>
            <Button onClick={openKeyForm}>{t('Add a key')}</Button>
            {hide}
          </>
        }
      >
        {t('You can import, watch and search, but no agent can work.')}
      </Banner>
    )
  }
  if (keySource !== 'memory') return null
  return (
    <Banner tone="info" icon={KeyRound} title={t('The keychain was unavailable.')} action={hide}>
      {rich('The key lasts until the supervisor ends. Set {{variable}} to keep it.', {
        variable: <code>ANTHROPIC_API_KEY</code>,
      })}
    </Banner>
  )
}
