import type { Hook, HookEvent } from '#shared/definitions'
import { activeSkills, trustedDefinition, type AgentRun } from '../agent-run'

/** Nothing or `*` matches all, plain names are an exact list, and anything else is a regular expression. */
function matches(matcher: string | undefined, subject: string): boolean {
  const pattern = matcher?.trim() ?? ''
  if (pattern === '' || pattern === '*') return true
  const names = subject === 'Agent' ? [subject, 'Task'] : [subject]
  if (/^[\w\-,| ]+$/.test(pattern)) return pattern.split(/[,|]/).some((name) => names.includes(name.trim()))
  return names.some((name) => new RegExp(pattern).test(name))
}

/** The session's, the agent's and its skills' hooks for an event. The same command in two files runs once. */
export function hooksFor(agent: AgentRun, event: HookEvent, subject: string | undefined): Hook[] {
  const { session, definition, depth } = agent
  const own = [
    ...(trustedDefinition(definition, session)?.hooks ?? []),
    ...activeSkills(agent).flatMap(({ hooks }) => hooks),
  ]
  const inSubagent = (hook: Hook): Hook =>
    hook.event === 'Stop' ? { ...hook, event: 'SubagentStop', matcher: undefined } : hook
  const fitting = [...session.profile.hooks, ...(depth > 0 ? own.map(inSubagent) : own)].filter(
    (hook) => hook.event === event && (subject === undefined || matches(hook.matcher, subject)),
  )
  const identity = ({ command, args, pluginRoot, projectRoot, if: rule }: Hook): string =>
    JSON.stringify([command, args, pluginRoot, projectRoot, rule])
  return [...new Map(fitting.map((hook) => [identity(hook), hook])).values()]
}
