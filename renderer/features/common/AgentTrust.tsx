import { ShieldAlert } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { coded, firstFew } from '#shared/language/coded'
import { runtimeTitle } from '#shared/runtimes'
import { Banner } from '../../ui/Banner'
import { Button } from '../../ui/Button'
import { say, t } from '../../ui/language'
import { useConfigRevision } from '../../data/config'
import { useQuery } from '../../data/use-query'
import { TrustDialog } from './Trust'

/** Treeline can leave an untrusted folder's files out of its own sessions, but not out of another agent's. */
export function AgentTrust({ runtime, cwd }: { runtime: string; cwd: string }): ReactNode {
  const [isReviewing, setIsReviewing] = useState(false)
  const { asked, result } = useQuery('runtimes.awaitingTrust', { name: runtime, cwd }, useConfigRevision())
  if (asked?.cwd !== cwd || asked.name !== runtime || !result?.length) return null

  const files = [...new Set(result.map(({ file }) => file))]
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
