import {
  Ban,
  CirclePause,
  ClipboardList,
  CornerDownRight,
  MessageCircleQuestionMark,
  ShieldQuestionMark,
  SquareTerminal,
  Wallet,
  type LucideIcon,
} from 'lucide-react'
import { use, useId, type KeyboardEvent, type ReactNode } from 'react'
import type { Item, ItemStatus, ItemType } from '#shared/inbox'
import { isFromTerminal } from '#shared/terminals'
import { latestRetryOf } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { Age } from '../../../ui/Age'
import { MachineBadge } from '../../../ui/badges'
import { Button, type ButtonProps } from '../../../ui/Button'
import { keyLabel } from '../../../ui/keys'
import type { Tone } from '../../../ui/labels'
import { t } from '../../../ui/language'
import { useShortcut } from '../../../ui/shortcuts'
import { useAbsentMachine } from '../../../data/machines'
import { AgentLink } from '../../common/AgentLink'
import { CommandError } from '../../common/CommandError'
import { TerminalNote } from './TerminalNote'
import { InInbox } from './use-card-action'

interface Props {
  item: Item
  title: string
  error: Error | null
  children: ReactNode
}

/** The frame of every item. One that is settled loses its colour. */
export function Card({ item, title, error, children }: Props): ReactNode {
  const titleId = useId()
  const absent = useAbsentMachine()
  const { icon: Icon, tone } = LOOKS[item.type]
  return (
    <div
      className="card stack"
      role="group"
      aria-labelledby={titleId}
      data-status={item.status}
      data-tone={item.status === 'open' ? tone : 'neutral'}
      onKeyDownCapture={ignoreHeldEnter}
    >
      <div className="row">
        <Icon size={15} className="toned" />
        <strong id={titleId}>{title}</strong>
        <MachineBadge name={item.machine} />
        <Age since={item.createdAt} className="muted small push" />
      </div>
      {children}
      {item.status === 'open' && isFromTerminal(item) && <TerminalNote item={item} />}
      {item.status === 'open' && absent && !error && (
        <p className="toned" data-tone="warning" role="status">
          {t('{{name}} is not connected. You can answer when it is back.', { name: absent.name })}
        </p>
      )}
      <CommandError error={error} />
    </div>
  )
}

/** A held Enter would answer one card after another, as each gets the focus. */
function ignoreHeldEnter(event: KeyboardEvent): void {
  if (event.repeat && event.key === 'Enter') event.preventDefault()
}

interface CardButtonProps extends ButtonProps {
  /** With Alt, it presses the button in the inbox. */
  letter: string
  onClick: () => void
}

export function CardButton({ letter, ...button }: CardButtonProps): ReactNode {
  return use(InInbox) ? <KeyedButton letter={letter} {...button} /> : <Button {...button} />
}

export function KeyedButton({ letter, ...button }: CardButtonProps): ReactNode {
  const shortcut = `alt+${letter.toLowerCase()}` as const
  useShortcut(shortcut, () => {
    if (!button.pending && !button.disabled) button.onClick()
  })
  return <Button hint={keyLabel(shortcut)} aria-keyshortcuts={`Alt+${letter}`} {...button} />
}

const OUTCOMES: Record<Exclude<ItemStatus, 'open'>, string> = {
  allowed: t('Allowed'),
  answered: t('Answered'),
  refused: t('Declined'),
  dismissed: t('Dismissed'),
  retried: t('Retried in the foreground'),
  cancelled: t('Cancelled before anyone answered'),
}

/** How an item was settled. Nothing while it is open. */
export function Outcome({ item }: { item: Item }): ReactNode {
  const retryId = useOverview((overview) =>
    item.status === 'retried' ? latestRetryOf(overview, item.agentId)?.id : undefined,
  )
  if (item.status === 'open' || (item.cause === 'user' && !item.reply)) return null
  return (
    <p className="card-outcome">
      <CornerDownRight size={14} />
      <span className="verbatim">
        {item.status === 'allowed' && item.sandbox === 'inside'
          ? t('Allowed in the sandbox')
          : OUTCOMES[item.status]}
        {item.reply ? `: ${item.reply}` : '.'}{' '}
        {retryId && <AgentLink id={retryId}>{t('Open the retry')}</AgentLink>}
      </span>
    </p>
  )
}

interface Look {
  icon: LucideIcon
  tone: Tone
}

export const LOOKS: Record<ItemType, Look> = {
  permission: { icon: ShieldQuestionMark, tone: 'warning' },
  denial: { icon: Ban, tone: 'danger' },
  question: { icon: MessageCircleQuestionMark, tone: 'warning' },
  plan: { icon: ClipboardList, tone: 'warning' },
  'idle-team': { icon: MessageCircleQuestionMark, tone: 'warning' },
  limit: { icon: Wallet, tone: 'warning' },
  pause: { icon: CirclePause, tone: 'warning' },
  environment: { icon: CirclePause, tone: 'warning' },
  terminal: { icon: SquareTerminal, tone: 'warning' },
}
