import { describeActivity } from '#shared/activity'
import type { MachineState } from '#shared/machines'
import type { Tone } from '../../ui/labels'
import { say, t } from '../../ui/language'

export const MACHINE_STATES: Record<MachineState, { label: string; tone: Tone }> = {
  connecting: { label: t('Connecting'), tone: 'info' },
  connected: { label: t('Connected'), tone: 'success' },
  offline: { label: t('Offline'), tone: 'warning' },
  refused: { label: t('Login failed'), tone: 'danger' },
  missing: { label: t('Treeline is missing'), tone: 'warning' },
  outdated: { label: t('Treeline is too old'), tone: 'warning' },
  stopped: { label: t('Shut down'), tone: 'neutral' },
}

export function lastSeenLabel(at: number): string {
  return say(describeActivity({ kind: 'last-seen', at }))
}
