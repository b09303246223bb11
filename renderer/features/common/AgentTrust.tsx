import type { ReactNode } from 'react'
import { coded, firstFew } from '#shared/language/coded'
import { runtimeTitle } from '#shared/runtimes'
import { say } from '../../ui/language'
import { useConfigRevision } from '../../data/config'
import { useQuery } from '../../data/use-query'
import { UntrustedBanner } from './Trust'

/** Treeline can leave an untrusted folder's files out of its own sessions, but not out of another agent's. */
export function AgentTrust({ runtime, cwd }: { runtime: string; cwd: string }): ReactNode {
  const { asked, result } = useQuery('runtimes.awaitingTrust', { name: runtime, cwd }, useConfigRevision())
  if (asked?.cwd !== cwd || asked.name !== runtime || !result?.length) return null

  const files = [...new Set(result.map(({ file }) => file))]
  return (
    <UntrustedBanner path={cwd}>
      {say(coded('agent.awaitsTrust', { title: runtimeTitle(runtime), files: firstFew(files, 3) }))}
    </UntrustedBanner>
  )
}
