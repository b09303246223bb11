import { useId, useRef, useState, type ReactNode } from 'react'
import type { AlwaysAllow as Proposal, Item } from '#shared/inbox'
import { parseRule } from '#shared/rules'
import { callSubject } from '#shared/tool-calls'
import { supervisor } from '../connection/supervisor'
import { rich, t } from '../language'
import { useOverview } from '../overview/store'
import { CommandError } from '../setup/CommandError'
import { Button } from '../ui/Button'
import { Exact } from '../ui/Code'
import { baseName } from '../ui/paths'
import { useAction } from '../ui/use-action'
import { countOthers, type Items } from './alike'
import { Rules } from './CallInput'
import { CardButton } from './CardButton'
import { useCardAction } from './use-card-action'
import { taskAndPlaceOf } from './wording'

/** The button, and under it the list of what it would set running, which the user sees first. */
export function AlwaysAllow({ items, pending }: { items: Items; pending: boolean }): ReactNode {
  const [{ id, grants }] = items
  const [proposal, setProposal] = useState<Proposal | null>(null)
  const asking = useAction()
  const opener = useRef<HTMLButtonElement>(null)
  if (grants.length === 0) return null

  const close = (): void => {
    setProposal(null)
    opener.current?.focus()
  }
  return (
    <>
      <CardButton
        ref={opener}
        letter="W"
        pending={pending || asking.pending}
        aria-expanded={proposal !== null}
        onClick={() => {
          if (!proposal) asking.run(() => supervisor.call('inbox.proposeAlways', { id }).then(setProposal))
        }}
      >
        <Label item={items[0]} />
      </CardButton>
      <CommandError error={asking.error} />
      {proposal && <Confirmation items={items} proposal={proposal} onClose={close} />}
    </>
  )
}

/** A prompt's card names its rules already, and several would not fit on a button. */
function Label({ item }: { item: Item }): ReactNode {
  const project = useOverview(({ sessions }) => baseName(sessions.get(item.sessionId)?.project ?? ''))
  const count = useOverview((overview) => countOthers(overview, item) + 1)
  const [grant, ...more] = item.grants
  if (item.kind !== 'denial' || !grant || more.length > 0) return t('Always allow…')

  const parsed = parseRule(grant)
  const rule = (
    <code className="truncate" title={grant}>
      <Exact>{(parsed?.tool === 'Bash' && parsed.specifier) || grant}</Exact>
    </code>
  )
  return (
    <span className="always-label truncate">
      {count > 1
        ? rich('Always allow {{rule}} in {{project}}, and resume all {{count}}…', { rule, project, count })
        : rich('Always allow {{rule}} in {{project}}, and resume…', { rule, project })}
    </span>
  )
}

interface ConfirmationProps {
  items: Items
  proposal: Proposal
  onClose: () => void
}

function Confirmation({ items, proposal, onClose }: ConfirmationProps): ReactNode {
  const { rules, file, project, needsTrust, items: covered } = proposal
  const { run, pending, error } = useCardAction(items)
  const termsId = useId()
  const only = covered.map(({ id }) => id)
  const leftOut = items.filter(({ id }) => !only.includes(id)).length

  const confirm = (): void => {
    const { id } = items[0]
    run(() => supervisor.call('inbox.allowAlways', { id, trust: needsTrust, only }).then(onClose))
  }
  return (
    <div
      className="always"
      role="group"
      aria-label={t('Always allow')}
      onKeyDown={(event) => {
        if (event.key !== 'Escape') return
        // In a transcript, the same key would interrupt the agent.
        event.preventDefault()
        event.stopPropagation()
        onClose()
      }}
    >
      <h3>
        {covered.length > 0
          ? t('{{count}} calls will run now', { count: covered.length, one: '1 call will run now' })
          : t('No call will run now')}
      </h3>
      {covered.length > 0 && (
        <ul tabIndex={0} aria-label={t('Calls that will run')}>
          {covered.map((item) => (
            <CoveredCall key={item.id} item={item} />
          ))}
        </ul>
      )}
      <div id={termsId} className="always-terms">
        <p>{rich('Adds {{rules}} to {{file}}', { rules: <Rules rules={rules} />, file })}</p>
        {leftOut > 0 && (
          <p>
            {t('{{count}} calls stay for you to decide: they are stale, or the rule does not cover them.', {
              count: leftOut,
              one: '1 call stays for you to decide: it is stale, or the rule does not cover it.',
            })}
          </p>
        )}
        {needsTrust && (
          <p>
            {t(
              'The rule counts only in a trusted folder. Trusting {{project}} also turns on its own allow rules, hooks and MCP servers.',
              { project },
            )}
          </p>
        )}
      </div>
      <CommandError error={error} />
      <div className="actions">
        <Button
          autoFocus
          variant="primary"
          hint="↵"
          aria-describedby={termsId}
          pending={pending}
          onClick={confirm}
        >
          {needsTrust ? t('Trust the folder and allow') : t('Save the rule and allow')}
        </Button>
        <Button hint="Esc" onClick={onClose}>
          {t('Cancel')}
        </Button>
      </div>
    </div>
  )
}

function CoveredCall({ item }: { item: Item }): ReactNode {
  const place = useOverview((overview) => taskAndPlaceOf(overview, item.agentId))
  return (
    <li>
      <code className="exact verbatim">
        <Exact>{callSubject({ name: item.tool, input: item.input }) || item.tool}</Exact>
      </code>
      <span className="caption truncate">{place}</span>
    </li>
  )
}
