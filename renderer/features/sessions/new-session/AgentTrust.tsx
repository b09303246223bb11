import { ShieldAlert } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { coded, firstFew } from '#shared/language/coded'
import { runtimeTitle } from '#shared/runtimes'
import type { Grant } from '#shared/trust'
import { Banner } from '../../../ui/Banner'
import { Button } from '../../../ui/Button'
import { say, t } from '../../../ui/language'
import { TrustDialog } from '../../common/Trust'

interface Props {
  runtime: string
  cwd: string
  grants: readonly Grant[]
}

/** Treeline can leave an untrusted folder's files out of its own sessions, but not out of another agent's. */
export function AgentTrust({ runtime, cwd, grants }: Props): ReactNode {
  const [isReviewing, setIsReviewing] = useState(false)
  const files = [...new Set(grants.map(({ file }) => file))]
  return (
    <>
      <Banner
        tone="warning"
        icon={ShieldAlert}
        title={t('This folder is not trusted.')}
        action={<Button onClick={() => setIsReviewing(true)}>{t('Review and trust…')}</Button>}
      >
        {say(coded('agent.awaitsTrust', { title: runtimeTitle(runtime), files: firstFew(files, 3) }))}
      </Banner>
      {isReviewing && <TrustDialog path={cwd} onClose={() => setIsReviewing(false)} />}
    </>
  )
}
