import { useId, useLayoutEffect, useRef, useState, type ReactNode } from 'react'
import { callKey, type AlwaysAllow as Proposal, type Item } from '#shared/inbox'
import { parseRule } from '#shared/rules'
import { hostOfGrant } from '#shared/sandbox'
import { callSubject } from '#shared/tool-calls'
import { Button } from '../../../ui/Button'
import { Exact } from '../../../ui/Code'
import { useDraft } from '../../../ui/drafts'
import { ErrorText, TextArea } from '../../../ui/Field'
import { useAction } from '../../../ui/hooks'
import { rich, t } from '../../../ui/language'
import { baseName } from '../../../ui/paths'
import { useOverview } from '../../../data/overview/store'
import { supervisor } from '../../../data/supervisor'
import { useQuery } from '../../../data/use-query'
import { CommandError } from '../../common/CommandError'
import { TrustTerms, useTrustReview } from '../../common/Trust'
import { countAgents, type Items } from './groups'
import { CardButton } from './Card'
import { useCardAction, useSteady } from './use-card-action'
import { taskAndPlaceOf } from './wording'

/** Counting has the gate judge every open item, so with more than this the button shows no count. */
const MAX_COUNTED = 20

/** The button, which first opens a list of the calls that the rule would run. */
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
  const project = useOverview(({ sessions }) => baseName(sessions.get(item.sessionId)?.repository ?? ''))
  const [grant, ...more] = item.grants
  const isBrief = item.kind !== 'denial' || !grant || more.length > 0
  // The supervisor counts, so that the button agrees with the list that it opens.
  const open = useOverview(({ items }) => (items.size > MAX_COUNTED ? '' : [...items.keys()].join()))
  const isCounted = useSteady(open) && open !== '' && !isBrief
  const { result } = useQuery('inbox.proposeAlways', isCounted ? { id: item.id } : null)
  // "Resume" would be read as a promise about this card's agent, whichever others it meant.
  const count = result?.items.some(({ id }) => id === item.id) ? countAgents(result.items) : 0
  if (isBrief) return t('Always allow…')

  const parsed = parseRule(grant)
  const rule = (
    <code className="truncate" title={grant}>
      <Exact>{(parsed?.tool === 'Bash' && parsed.specifier) || (hostOfGrant(grant) ?? grant)}</Exact>
    </code>
  )
  return (
    <span className="always-label truncate">
      {count > 1 &&
        rich('Always allow {{rule}} in {{project}}, and resume all {{count}}…', { rule, project, count })}
      {count === 1 && rich('Always allow {{rule}} in {{project}}, and resume…', { rule, project })}
      {count === 0 && rich('Always allow {{rule}} in {{project}}…', { rule, project })}
    </span>
  )
}

interface ConfirmationProps {
  items: Items
  proposal: Proposal
  onClose: () => void
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' })
}

function Confirmation({ items, proposal, onClose }: ConfirmationProps): ReactNode {
  const { file, project, needsTrust } = proposal
  const { id } = items[0]
  const { run, pending, error } = useCardAction(items)
  const { asShown, ...terms } = useTrustReview(needsTrust ? project : null)
  const isSteady = useSteady(terms.review?.digest)
  const isUnread = needsTrust && !(terms.review && isSteady)
  const note = useDraft(id)
  // The list may run off the screen, so a hasty Enter must not accept it.
  const hasGrants = Boolean(terms.review?.grants.length)
  const confirmRef = useRef<HTMLButtonElement>(null)
  useLayoutEffect(() => {
    if (hasGrants && document.activeElement === confirmRef.current)
      confirmRef.current?.closest<HTMLElement>('.always')?.focus({ preventScroll: true })
  }, [hasGrants, terms.review])
  const termsId = useId()
  const [texts, setTexts] = useState(proposal.rules)
  const rules = texts.map((text) => text.trim()).filter(Boolean)
  const isEdited = texts !== proposal.rules
  const edited = useQuery('inbox.proposeAlways', isEdited ? { id, rules } : null)
  const isCurrent = !isEdited || JSON.stringify(edited.asked?.rules) === JSON.stringify(rules)
  const covered = edited.fault === undefined ? (edited.result ?? proposal).items : []
  // An agent's attempts at one call run once.
  const calls = [...new Map(covered.map((item) => [item.agentId + callKey(item), item])).values()]
  const leftOut = items.filter((item) => !covered.some((each) => each.id === item.id)).length
  const needsRetry = useOverview(
    ({ sessions }) =>
      items[0].kind === 'denial' && sessions.get(items[0].sessionId)?.capabilities.replay === false,
  )

  const confirm = (): void => {
    if (isUnread) return
    // Enter may come before the list for the last keystroke. Then too, only calls that are on screen run.
    const only = [...covered, ...(isCurrent ? [] : items)].map((item) => item.id)
    const request = { id, rules: isEdited ? rules : undefined, trust: needsTrust, only, note: note.text }
    run(() =>
      asShown((shown) => supervisor.call('inbox.allowAlways', { ...request, shown }))
        .then(note.clearSent)
        .then(onClose),
    )
  }
  return (
    <div
      ref={reveal}
      className="always stack well"
      tabIndex={-1}
      role="group"
      aria-label={t('Always allow')}
      onKeyDown={(event) => {
        if (event.key !== 'Escape') return
        event.preventDefault()
        event.stopPropagation()
        onClose()
      }}
    >
      <RuleFields
        texts={texts}
        fault={edited.fault}
        onChange={setTexts}
        onEnter={hasGrants ? () => confirmRef.current?.focus() : confirm}
      />
      <h3 aria-live="polite">
        {calls.length > 0
          ? t('{{count}} calls will run now', { count: calls.length, one: '1 call will run now' })
          : t('No call will run now')}
      </h3>
      {calls.length > 0 && (
        <ul className="stack" tabIndex={0} aria-label={t('Calls that will run')}>
          {calls.map((item) => (
            <CoveredCall key={item.id} item={item} />
          ))}
        </ul>
      )}
      <div id={termsId} className="always-terms stack">
        <p>{t('It will be saved in {{file}}, for every session in this project.', { file })}</p>
        {needsRetry && <p>{t('This call is not run again by itself. Retry once the rule is saved.')}</p>}
        {leftOut > 0 && !needsRetry && (
          <p>
            {t('{{count}} calls stay for you to decide: they are stale, or the rule does not cover them.', {
              count: leftOut,
              one: '1 call stays for you to decide: it is stale, or the rule does not cover it.',
            })}
          </p>
        )}
        {needsTrust && <p>{t('The rule counts only in a trusted folder.')}</p>}
      </div>
      {needsTrust && <TrustTerms {...terms} />}
      <CommandError error={edited.fault === undefined ? error : null} />
      <div className="actions">
        <Button
          ref={confirmRef}
          autoFocus
          variant="primary"
          hint={hasGrants ? undefined : '↵'}
          aria-describedby={termsId}
          pending={pending || isUnread}
          disabled={isCurrent && edited.fault !== undefined}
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

interface RuleFieldsProps {
  texts: string[]
  fault: string | undefined
  onChange: (texts: string[]) => void
  onEnter: () => void
}

function RuleFields({ texts, fault, onChange, onEnter }: RuleFieldsProps): ReactNode {
  const hintId = useId()
  return (
    <div className="stack">
      <h3>{texts.length > 1 ? t('Rules to save') : t('Rule to save')}</h3>
      {texts.map((text, index) => (
        <TextArea
          // The list keeps its length: an emptied field drops its rule.
          key={index}
          className="input mono"
          aria-label={texts.length > 1 ? t('Rule {{number}}', { number: index + 1 }) : t('Rule to save')}
          aria-describedby={hintId}
          spellCheck={false}
          value={text}
          onChange={(value) => onChange(texts.with(index, value))}
          onSend={onEnter}
        />
      ))}
      <p id={hintId} className="caption">
        {t('Edit it to allow more or less. A * stands for any text.')}
      </p>
      <ErrorText>{fault}</ErrorText>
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
