import { CirclePause } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PauseCause } from '#shared/faults'
import { isOfType, keepsTrying, type ItemOf, type ItemType } from '#shared/inbox'
import { coded } from '#shared/language/coded'
import { openDialog } from '../../../data/navigation'
import { useOverview } from '../../../data/overview/store'
import { Banner } from '../../../ui/Banner'
import { ActionButton, Button } from '../../../ui/Button'
import { say, t } from '../../../ui/language'
import { withMachine } from '../../../ui/machine'
import { announce, halt } from '../../../data/actions'
import type { Items } from './groups'
import { Card, CardButton } from './Card'
import { allowEach, allowEachWithLoginShell, denyEach } from './commands'
import { useCardAction } from './use-card-action'
import { headline, LIMIT_TITLES } from './wording'

// The cards of items that hold a whole session until the user lets it go on or stops it.

interface Props<T extends ItemType> {
  /** The oldest of `items`, which stands for them all. */
  item: ItemOf<T>
  items: Items
}

export function LimitCard({ item, items }: Props<'limit'>): ReactNode {
  const goOn = { letter: 'A', label: t('Allow more'), settle: () => allowEach(items) }
  return (
    <HoldCard items={items} title={LIMIT_TITLES[item.input.limit]} choices={[goOn]}>
      {say(item.why)}
    </HoldCard>
  )
}

export function PauseCard({ item, items }: Props<'pause'>): ReactNode {
  const { detail, coded: codedDetail = detail } = item.input
  // Ending one pause ends them all.
  const resume = { letter: 'A', label: resumeLabel(item), settle: () => allowEach([item]) }

  return (
    <HoldCard items={items} advice={remedyOf(item)} choices={[resume]} action={<KeyButton item={item} />}>
      {say(codedDetail)}
    </HoldCard>
  )
}

/** For sessions that a restart has left without some of their variables. */
export function EnvironmentCard({ item, items }: Props<'environment'>): ReactNode {
  const advice = t(
    'Treeline has restarted, and it never stores these values. To give them back, send the session a message from a shell that has them.',
  )
  const choices = [
    { letter: 'A', label: t('Go on without them'), settle: () => allowEach(items) },
    { letter: 'S', label: t('Use my login shell’s values'), settle: () => allowEachWithLoginShell(items) },
  ]
  return (
    <HoldCard items={items} advice={advice} choices={choices}>
      <code>{item.input.names.join(', ')}</code>
    </HoldCard>
  )
}

/** For the whole window, since what the API refuses to one session it mostly refuses to all. */
export function PauseBanner(): ReactNode {
  const item = useOverview(({ items, sessions }) =>
    [...items.values()]
      .filter(isOfType('pause'))
      .find(({ sessionId }) => sessions.get(sessionId)?.lastSeenAt === undefined),
  )
  if (!item) return null
  const { cause } = item.input
  return (
    <Banner
      tone="warning"
      icon={CirclePause}
      title={`${withMachine(say(coded(`pause.${cause}`)), item.machine)}.`}
      action={
        <>
          <KeyButton item={item} />
          <ActionButton action={() => allowEach([item])}>{resumeLabel(item)}</ActionButton>
        </>
      }
    >
      {remedyOf(item)}
    </Banner>
  )
}

interface HoldProps {
  items: Items
  title?: string
  advice?: string
  /** The ways to go on, the usual one first. */
  choices: { letter: string; label: string; settle: () => Promise<void> }[]
  /** A button that does not settle the items. */
  action?: ReactNode
  children: ReactNode
}

function HoldCard({ items, title, advice, choices, action, children }: HoldProps): ReactNode {
  const [item] = items
  const { run, pending, error } = useCardAction(items)
  const isOpen = item.status === 'open'
  const count = items.length
  return (
    <Card item={item} title={title ?? headline(item, undefined)} error={error}>
      <p className="card-reason">{children}</p>
      {isOpen && advice && <p>{advice}</p>}
      {isOpen && (
        <div className="actions">
          {choices.map(({ letter, label, settle }, index) => (
            <CardButton
              key={letter}
              letter={letter}
              variant={index === 0 ? 'primary' : undefined}
              pending={pending}
              onClick={() => run(settle)}
            >
              {label}
            </CardButton>
          ))}
          {action}
          <CardButton letter="D" pending={pending} onClick={() => run(() => stopSessions(items))}>
            {count > 1 ? t('Stop all {{count}} sessions', { count }) : t('Stop the session')}
          </CardButton>
        </div>
      )}
    </Card>
  )
}

function resumeLabel(item: ItemOf<'pause'>): string {
  return keepsTrying(item) ? t('Try now') : t('Resume paused sessions')
}

const NOT_ABOUT_THE_KEY: PauseCause[] = ['bad-address', 'unreachable', 'keeps-failing', 'keeps-breaking']

const MENDED_BY_A_KEY: PauseCause[] = ['no-key', 'key-rejected', 'needs-workspace']

function remedyOf({ machine, input: { cause } }: ItemOf<'pause'>): string {
  return machine !== null && MENDED_BY_A_KEY.includes(cause)
    ? t('Keys never leave their machine. Give Treeline a working key on {{name}}, then resume.', {
        name: machine,
      })
    : say(coded(`remedy.${cause}`))
}

/** Shown where another key on this machine could be the remedy. */
function KeyButton({ item }: { item: ItemOf<'pause'> }): ReactNode {
  const { cause } = item.input
  if (item.machine !== null || NOT_ABOUT_THE_KEY.includes(cause)) return null
  return (
    <Button onClick={() => openDialog('key')}>
      {cause === 'needs-workspace' ? t('Give the workspace') : t('Use another key')}
    </Button>
  )
}

async function stopSessions(items: Items): Promise<void> {
  const { sessions } = useOverview.getState()
  const leads = new Set(items.flatMap(({ sessionId }) => sessions.get(sessionId)?.leadId ?? []))
  const denying = denyEach(items)
  announce('stop', await Promise.all([...leads].map((id) => halt(id, () => denying))))
}
