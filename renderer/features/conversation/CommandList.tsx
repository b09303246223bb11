import { ArrowUpRight, Square, SquareTerminal } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import type { BackgroundCommand } from '#shared/commands'
import type { SessionId } from '#shared/ids'
import { coded } from '#shared/language/coded'
import { oneLine } from '#shared/text'
import { Age } from '../../ui/Age'
import { ToolbarButton } from '../../ui/Button'
import { ExactBlock } from '../../ui/Code'
import { CommandOutput } from '../../ui/CommandOutput'
import { Fold } from '../../ui/Fold'
import { useAction } from '../../ui/hooks'
import { say, t } from '../../ui/language'
import { useLeadsAstray, useMachine, withMachine } from '../../ui/machine'
import { StateIcon } from '../../ui/StateIcon'
import { focusComposer } from '../../data/focus'
import { useAbsentMachine } from '../../data/machines'
import { supervisor } from '../../data/supervisor'
import { throttle, useQuery } from '../../data/use-query'
import { AgentLink } from '../common/AgentLink'
import { CommandError } from '../common/CommandError'

const PAUSE_MS = 200

/** A session's background commands: those that run, and behind a fold the last few that have ended. */
export function CommandList({ sessionId }: { sessionId: SessionId }): ReactNode {
  const [revision, setRevision] = useState(0)
  useEffect(() => {
    const note = throttle(() => setRevision((last) => last + 1), PAUSE_MS)
    return supervisor.whileConnected((client) => client.on('commands', note))
  }, [])
  const { result = [] } = useQuery('commands.subscribe', { id: sessionId }, revision)
  if (result.length === 0) return null

  const rowsOf = (commands: BackgroundCommand[]): ReactNode =>
    commands.map((command) => <CommandRow key={command.id} command={command} revision={revision} />)
  const ended = result.filter(({ endedAt }) => endedAt !== null)
  return (
    <section className="command-list" aria-label={t('Background commands')}>
      {rowsOf(result.filter(({ endedAt }) => endedAt === null))}
      {ended.length > 0 && (
        <Fold
          id={`${sessionId} ended commands`}
          summary={
            <>
              <SquareTerminal size={14} />
              <span className="step-subject truncate">
                {t('{{count}} background commands have ended', {
                  count: ended.length,
                  one: '1 background command has ended',
                })}
              </span>
            </>
          }
        >
          <div>{rowsOf(ended)}</div>
        </Fold>
      )}
    </section>
  )
}

interface Props {
  command: BackgroundCommand
  revision: number
}

function CommandRow({ command, revision }: Props): ReactNode {
  const { id, sessionId, endedAt, exitCode, addresses } = command
  const { run, pending, error } = useAction()
  const name = oneLine(command.command, 200)
  const stop = async (): Promise<void> => {
    await supervisor.call('commands.stop', { id: sessionId, commandId: id })
    focusComposer()
  }
  const going = useAbsentMachine() ? 'offline' : 'working'
  const ending = exitCode === null ? 'stopped' : exitCode === 0 ? 'completed' : 'failed'

  return (
    <>
      <Fold
        id={`${sessionId} ${id}`}
        summary={
          <>
            <StateIcon state={endedAt === null ? going : ending} />
            <code className="step-subject truncate">{name}</code>
            {exitCode !== null && (
              <span className="step-summary muted">
                {say(coded('summary.exitCode', { exitCode: String(exitCode) }))}
              </span>
            )}
          </>
        }
        aside={
          endedAt === null && (
            <>
              {addresses.slice(0, 1).map((address) => (
                <Address key={address} address={address} />
              ))}
              <ToolbarButton
                icon={Square}
                label={t('Stop {{command}}', { command: oneLine(name, 60) })}
                pending={pending}
                onClick={() => run(stop)}
              >
                {t('Stop')}
              </ToolbarButton>
            </>
          )
        }
      >
        <CommandDetails command={command} revision={revision} />
      </Fold>
      <CommandError error={error} />
    </>
  )
}

function CommandDetails({ command, revision }: Props): ReactNode {
  const { id, sessionId, agentId, startedAt, endedAt, addresses } = command
  const { result } = useQuery('commands.output', { id: sessionId, commandId: id }, revision)
  return (
    <>
      <p className="caption row">
        <AgentLink id={agentId} />
        <Age since={startedAt} />
        {endedAt === null && addresses.slice(1).map((address) => <Address key={address} address={address} />)}
      </p>
      {oneLine(command.command, 60) !== command.command && <ExactBlock>{command.command}</ExactBlock>}
      {result?.lines.length === 0 && <p className="muted">{t('It has reported no output.')}</p>}
      {!!result?.lines.length && <CommandOutput output={result} />}
    </>
  )
}

function Address({ address }: { address: string }): ReactNode {
  const machine = useMachine()
  if (useLeadsAstray(address))
    return <span className="command-address muted">{withMachine(new URL(address).host, machine)}</span>
  return (
    <a className="command-address link row" href={address} title={address} target="_blank" rel="noreferrer">
      {new URL(address).host}
      <ArrowUpRight size={12} />
    </a>
  )
}
