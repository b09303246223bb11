import type { ReactNode } from 'react'
import { shortId } from '#shared/ids'
import { describeModel } from '#shared/models'
import { isDelegate, MAX_DEPTH, type Agent, type Session } from '#shared/sessions'
import { plural } from '#shared/text'
import { formatCost, promptTokens } from '#shared/usage'
import { useOverview } from '../overview/store'
import { useTranscript } from '../transcript/store'
import { Age } from '../ui/Age'
import { formatPercent, formatTokens } from '../ui/format'
import { MODE_LABELS, modelLabel } from '../ui/labels'
import { shortPath } from '../ui/paths'
import { Timeline } from './Timeline'

export function AgentDetails({ agent, session }: { agent: Agent; session: Session }): ReactNode {
  const { home, models } = useOverview(({ app }) => app)
  const segment = useTranscript(agent.id, ({ entries }) =>
    entries.findLast((entry) => entry.kind === 'segment'),
  )
  const contextLimit = describeModel(agent.model, models).contextTokens
  const read = promptTokens(agent.usage)

  return (
    <div className="details-body" tabIndex={0}>
      <Section title="Agent">
        {agent.name && <Fact name="Name">{agent.name}</Fact>}
        <Fact name="Type">{agent.type}</Fact>
        <Fact name="Depth">
          {agent.depth} of {MAX_DEPTH}
        </Fact>
        <Fact name="Model">{modelLabel(agent.model)}</Fact>
        {!agent.parentId && session.effort && <Fact name="Effort">{session.effort}</Fact>}
        {/* An import does not know the mode that Claude Code ran in. */}
        {!session.imported && <Fact name="Permissions">{MODE_LABELS[agent.permissionMode]}</Fact>}
        {isDelegate(agent) && <Fact name="Runs in">{agent.background ? 'Background' : 'Foreground'}</Fact>}
        {agent.worktree && (
          <Fact name="Worktree">
            <code>{shortPath(agent.worktree, session.cwd, home)}</code>
          </Fact>
        )}
        {agent.backgroundCommands > 0 && (
          <Fact name="Still running">{plural(agent.backgroundCommands, 'command')}</Fact>
        )}
        <Fact name="Started">
          <Age since={agent.createdAt} />
        </Fact>
        <Fact name="Id">
          <code className="details-id">{shortId(agent.id)}</code>
        </Fact>
      </Section>
      <Section title="Spend">
        <Fact name="This agent">{formatCost(agent.usage.costUsd)}</Fact>
        <Fact name="Whole session">{formatCost(session.usage.costUsd)}</Fact>
        <Fact name="Tokens">
          {formatTokens(read)} in, {formatTokens(agent.usage.outputTokens)} out
        </Fact>
        {read > 0 && <Fact name="Read from cache">{formatPercent(agent.usage.cacheReadTokens / read)}</Fact>}
        <Fact name="Context">
          {formatTokens(agent.contextTokens)} of {formatTokens(contextLimit)}
        </Fact>
      </Section>
      <span className="meter" aria-hidden>
        <span style={{ width: formatPercent(Math.min(agent.contextTokens / contextLimit, 1)) }} />
      </span>
      {session.agents > 1 && <Timeline session={session} selectedId={agent.id} />}
      {segment && (
        <section>
          <h3 className="caption">Tools</h3>
          <ul className="details-tools">
            {segment.tools.map(({ name }) => (
              <li key={name} className="badge truncate" title={name}>
                {name}
              </li>
            ))}
            {segment.tools.length === 0 && <li className="muted">None</li>}
          </ul>
        </section>
      )}
    </div>
  )
}

function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section>
      <h3 className="caption">{title}</h3>
      <dl>{children}</dl>
    </section>
  )
}

function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div className="fact">
      <dt className="muted">{name}</dt>
      <dd>{children}</dd>
    </div>
  )
}
