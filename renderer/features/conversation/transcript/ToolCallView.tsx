import { ArrowUpRight } from 'lucide-react'
import { use, type ReactNode } from 'react'
import { useShallow } from 'zustand/shallow'
import type { AgentId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import { coded } from '#shared/language/coded'
import type { Agent, State } from '#shared/sessions'
import { oneLine } from '#shared/text'
import { callSubject } from '#shared/tool-calls'
import { textOf, type ResultEntry, type ToolCall } from '#shared/transcript'
import { KindBadge } from '../../../ui/badges'
import { ToolbarButton } from '../../../ui/Button'
import { OutputBlock } from '../../../ui/Code'
import { CommandOutput, OutputGlimpse } from '../../../ui/CommandOutput'
import { Copyable } from '../../../ui/Copy'
import { Fold, Unfolded } from '../../../ui/Fold'
import { useActivity } from '../../../ui/hooks'
import type { ShownState } from '../../../ui/labels'
import { say, t } from '../../../ui/language'
import { Markdown } from '../../../ui/Markdown'
import { StateIcon } from '../../../ui/StateIcon'
import { openAgent } from '../../../data/navigation'
import { folderOf, shownStateOf } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { CallInput } from '../../inbox/cards/CallInput'
import { hasCard, ItemCard } from '../../inbox/cards/ItemCard'
import { RevertEdit } from '../../rewind/controls'
import { Picture } from './Message'
import { useTranscript } from './store'
import { teamPhrase, type TeamPhrase } from './team-calls'

const RESULT_STATES: Record<ResultEntry['status'], State> = {
  ok: 'completed',
  error: 'failed',
  denied: 'denied',
  interrupted: 'stopped',
}

interface Props {
  agentId: AgentId
  call: ToolCall
}

/** A call as a row, or as the card of whatever it asked of the user. */
export function ToolCallView({ agentId, call }: Props): ReactNode {
  const items = useTranscript(
    agentId,
    useShallow((transcript): Item[] =>
      [...transcript.items.values()].filter((item) => item.callId === call.id && hasCard(item)),
    ),
  )
  if (items?.length) return items.map((item) => <ItemCard key={item.id} item={item} />)
  return <CallRow agentId={agentId} call={call} />
}

function CallRow({ agentId, call }: Props): ReactNode {
  const result = useTranscript(agentId, ({ results }) => results.get(call.id))
  const folder = useOverview((overview) => folderOf(overview, agentId))
  const isActive = useOverview(({ agents }) => !result && agents.get(agentId)?.state === 'working')
  const child = useOverview(({ children, agents }) => {
    const childId = result?.from ?? children.get(agentId)?.find((id) => agents.get(id)?.callId === call.id)
    return childId && agents.get(childId)
  })
  const childState = useOverview((overview) => child && shownStateOf(overview, child))
  const phrase = teamPhrase(call)
  const isFound = use(Unfolded)
  const output = result && (isFound || !result.diff) && textOf(result.content)
  const live = useTranscript(agentId, ({ outputs }) => outputs.get(call.id))
  // A search marks the text that it found, which is what the agent read.
  const screen = isFound ? undefined : result?.screen
  const ownState = result ? RESULT_STATES[result.status] : isActive ? 'working' : 'waiting'
  const state = child && childState && showsChildState(child, childState, result) ? childState : ownState
  const { command } = call.input
  const input = <CallInput agentId={agentId} call={call} diff={result?.diff} />

  return (
    <Fold
      id={`${agentId} ${call.id}`}
      summary={
        <>
          <StateIcon state={state} />
          {child ? (
            <ChildSummary child={child} result={result} />
          ) : (
            <CallSummary call={call} phrase={phrase} folder={folder} result={result} />
          )}
        </>
      }
      glimpse={!result && !!live?.lines.length && <OutputGlimpse output={live} />}
      aside={
        child && (
          <ToolbarButton
            icon={ArrowUpRight}
            label={t('Open {{name}}', { name: child.name ?? child.type })}
            onClick={() => openAgent(child.id)}
          />
        )
      }
    >
      {phrase?.body ? (
        <Markdown>{phrase.body}</Markdown>
      ) : typeof command === 'string' ? (
        <Copyable text={command} label={t('Copy command')}>
          {input}
        </Copyable>
      ) : (
        input
      )}
      {!!live?.lines.length && <CommandOutput output={live} />}
      {screen ? <CommandOutput output={screen} /> : output && <OutputBlock>{output}</OutputBlock>}
      {screen && output && (
        <Fold summary={<span className="step-subject truncate">{t('What the agent read')}</span>}>
          <OutputBlock>{output}</OutputBlock>
        </Fold>
      )}
      <RevertEdit agentId={agentId} result={result} />
      {result?.content.map(
        (block, index) =>
          block.type === 'image' && (
            <Picture key={index} block={block} alt={t('Result of {{tool}}', { tool: call.name })} />
          ),
      )}
    </Fold>
  )
}

/**
 * Whether the row shows the child's state. After a foreground call has returned it shows the call's own,
 * unless that would hide a denial.
 */
function showsChildState(child: Agent, state: ShownState, result: ResultEntry | undefined): boolean {
  return !result || child.background || child.kind === 'teammate' || state === 'denied' || state === 'retried'
}

interface SummaryProps {
  call: ToolCall
  phrase: TeamPhrase | undefined
  folder: string | undefined
  result: ResultEntry | undefined
}

function CallSummary({ call, phrase, folder, result }: SummaryProps): ReactNode {
  return (
    <>
      <span className="step-name truncate">{phrase?.action ?? call.name}</span>
      {phrase ? (
        <span className="step-subject truncate">{oneLine(phrase.subject, 200)}</span>
      ) : (
        <code className="step-subject truncate">{oneLine(callSubject(call, folder), 200)}</code>
      )}
      <span
        className="step-summary truncate toned"
        data-tone={result?.status === 'error' ? 'danger' : 'neutral'}
      >
        {result && summaryOf(result)}
      </span>
    </>
  )
}

/** An error is shown in the words that the model got. */
function summaryOf({ status, coded: code, summary, content }: ResultEntry): string {
  if (summary !== undefined) return say(code ?? summary)
  if (status === 'ok') return ''
  return status === 'error' ? oneLine(textOf(content), 80) : say(coded(`summary.${status}`))
}

function ChildSummary({ child, result }: { child: Agent; result: ResultEntry | undefined }): ReactNode {
  const activity = useActivity(child)
  return (
    <>
      <span className="step-name truncate">{child.name ?? child.type}</span>
      <KindBadge kind={child.kind} />
      <span className="step-subject truncate">{child.description}</span>
      <span className="step-summary truncate muted">{result ? answerOf(child, result) : activity}</span>
    </>
  )
}

/**
 * The child's answer in one line. A report starts with Treeline's header, which ends at the first empty
 * line.
 */
function answerOf({ kind }: Agent, result: ResultEntry): string {
  if (kind === 'teammate' && result.status === 'ok') return t('joined the team')
  const text = textOf(result.content)
  const words = kind === 'tool' ? text : text.replace(/^[^]*?\n\n/, '')
  return say(result.coded ?? result.summary ?? '') || oneLine(words.replace(/^#+ |\*\*|`/gm, ''), 120)
}
