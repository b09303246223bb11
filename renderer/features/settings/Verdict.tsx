import { Ban, Check, CircleHelp, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Verdict } from '#shared/permissions'
import { t } from '../../ui/language'
import type { Tone } from '../../ui/tone'

export const VERDICTS: Record<Verdict, { label: string; outcome: string; icon: LucideIcon; tone: Tone }> = {
  allow: { label: t('Allow'), outcome: t('It would run.'), icon: Check, tone: 'success' },
  ask: { label: t('Ask'), outcome: t('You would be asked.'), icon: CircleHelp, tone: 'warning' },
  deny: { label: t('Deny'), outcome: t('It would be denied.'), icon: Ban, tone: 'danger' },
}

export function VerdictMark({ verdict }: { verdict: Verdict }): ReactNode {
  const { label, icon: Icon, tone } = VERDICTS[verdict]
  return (
    <span className="verdict toned" data-tone={tone}>
      <Icon size={13} />
      {label}
    </span>
  )
}
