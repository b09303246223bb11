import { useState, type ReactNode } from 'react'
import type { AlwaysAllow as Proposal, Item } from '#shared/inbox'
import { plural } from '#shared/text'
import { callSubject } from '#shared/tool-calls'
import { supervisor } from '../connection/supervisor'
import { useAgent, useOverview } from '../overview/store'
import { CommandError } from '../setup/CommandError'
import { Button } from '../ui/Button'
import { Exact } from '../ui/Code'
import { Dialog } from '../ui/Dialog'
import { useAction } from '../ui/use-action'

/** The button, and the list of what it would set running, which the user sees first. */
export function AlwaysAllow({ item }: { item: Item }): ReactNode {
  const [proposal, setProposal] = useState<Proposal | null>(null)
  const { run, pending, error } = useAction()
  if (item.grants.length === 0) return null
  return (
    <>
      <Button
        pending={pending}
        onClick={() => {
          run(() => supervisor.call('inbox.proposeAlways', { id: item.id }).then(setProposal))
        }}
      >
        Always allow…
      </Button>
      <CommandError error={error} />
      {proposal && (
        <Confirmation
          item={item}
          proposal={proposal}
          onClose={() => {
            setProposal(null)
          }}
        />
      )}
    </>
  )
}

interface ConfirmationProps {
  item: Item
  proposal: Proposal
  onClose: () => void
}

function Confirmation({ item, proposal, onClose }: ConfirmationProps): ReactNode {
  const { rules, file, project, needsTrust, items } = proposal
  const { run, pending, error } = useAction()
  const confirm = (): void => {
    const only = items.map(({ id }) => id)
    run(() => supervisor.call('inbox.allowAlways', { id: item.id, trust: needsTrust, only }).then(onClose))
  }
  return (
    <Dialog title="Always allow" onClose={onClose}>
      <div className="always">
        <p>
          Adds{' '}
          {rules.map((rule) => (
            <code key={rule} className="exact">
              <Exact>{rule}</Exact>{' '}
            </code>
          ))}
          to <span className="muted">{file}</span>
        </p>
        <h3 className="caption">
          {items.length > 0 ? `${plural(items.length, 'call')} will run now` : 'No call will run now'}
        </h3>
        <ul tabIndex={items.length > 0 ? 0 : undefined} aria-label="Calls that will run">
          {items.map((each) => (
            <CoveredCall key={each.id} item={each} />
          ))}
        </ul>
        {!items.some(({ id }) => id === item.id) && (
          <p className="muted">
            This denial is over an hour old, or its agent was stopped, so it stays for you to decide.
          </p>
        )}
        {needsTrust && (
          <p>
            The rule counts only in a trusted folder. Trusting {project} also turns on its own allow rules,
            hooks and MCP servers.
          </p>
        )}
        <CommandError error={error} />
        <div className="actions">
          <Button variant="primary" pending={pending} onClick={confirm}>
            {needsTrust ? 'Trust the folder and allow' : 'Save the rule and allow'}
          </Button>
          <Button onClick={onClose}>Cancel</Button>
        </div>
      </div>
    </Dialog>
  )
}

function CoveredCall({ item }: { item: Item }): ReactNode {
  const agent = useAgent(item.agentId)
  const title = useOverview(({ sessions }) => sessions.get(item.sessionId)?.title)
  return (
    <li>
      <code className="exact">
        <Exact>{callSubject({ name: item.tool, input: item.input }) || item.tool}</Exact>
      </code>
      <span className="caption truncate">
        {[title, agent?.parentId && agent.description].filter(Boolean).join(' › ')}
      </span>
    </li>
  )
}
