import {
  Ban,
  Check,
  CircleAlert,
  CircleDashed,
  CircleStop,
  CircleX,
  Clock,
  GitMerge,
  MessageCircleQuestionMark,
  Moon,
  RotateCw,
  Unplug,
  type LucideIcon,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { STATE_LABELS, type ShownState, type Tone } from './labels'

/** Each state has a shape of its own, so none depends on colour. No icon means the spinner. */
const LOOKS: Record<ShownState, { icon?: LucideIcon; tone: Tone }> = {
  queued: { icon: CircleDashed, tone: 'neutral' },
  working: { tone: 'info' },
  waiting: { icon: Clock, tone: 'neutral' },
  'needs-input': { icon: CircleAlert, tone: 'warning' },
  completed: { icon: Check, tone: 'success' },
  denied: { icon: Ban, tone: 'danger' },
  failed: { icon: CircleX, tone: 'danger' },
  stopped: { icon: CircleStop, tone: 'neutral' },
  offline: { icon: Unplug, tone: 'neutral' },
  idle: { icon: Moon, tone: 'neutral' },
  retried: { icon: RotateCw, tone: 'neutral' },
  asked: { icon: MessageCircleQuestionMark, tone: 'warning' },
  merged: { icon: GitMerge, tone: 'neutral' },
}

/** In steps and from one start, so that the screen is drawn ten times a second however many there are. */
function spin(spinner: HTMLElement): () => void {
  const animation = spinner.animate(
    { transform: ['rotate(0)', 'rotate(1turn)'] },
    { duration: 1200, easing: 'steps(12)', iterations: Infinity },
  )
  animation.startTime = 0
  return () => animation.cancel()
}

export function toneOf(state: ShownState): Tone {
  return LOOKS[state].tone
}

export function StateIcon({
  state,
  label = STATE_LABELS[state],
}: {
  state: ShownState
  label?: string
}): ReactNode {
  const { icon: Icon, tone } = LOOKS[state]
  return (
    <span className="state-icon" data-tone={tone} role="img" aria-label={label} title={label}>
      {Icon ? <Icon size={14} strokeWidth={2.2} /> : <span className="spinner" ref={spin} />}
    </span>
  )
}
