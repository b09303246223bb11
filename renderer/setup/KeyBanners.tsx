import { KeyRound, X } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { Agent } from '#shared/sessions'
import { openDialog } from '../navigation/store'
import { useOverview } from '../overview/store'
import { Banner } from '../ui/Banner'
import { Button } from '../ui/Button'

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
      label="Hide this notice"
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
        title="There is no API key."
        action={
          <>
            <Button onClick={openKeyForm}>Add a key</Button>
            {hide}
          </>
        }
      >
        You can import, watch and search, but no agent can work.
      </Banner>
    )
  }
  if (keySource !== 'memory') return null
  return (
    <Banner tone="info" icon={KeyRound} title="The keychain was unavailable." action={hide}>
      The key lasts until the supervisor ends. Set <code>ANTHROPIC_API_KEY</code> to keep it.
    </Banner>
  )
}

/** For an agent that failed over its key. */
export function KeyRejected({ agent }: { agent: Agent }): ReactNode {
  if (agent.state !== 'failed' || !/\bAPI key\b/i.test(agent.result ?? '')) return null
  return (
    <Banner
      tone="danger"
      icon={KeyRound}
      title="This agent needs a working API key."
      action={<Button onClick={openKeyForm}>Replace the key</Button>}
    >
      Save one, then send a message to resume.
    </Banner>
  )
}
