import type { ConfigReport, Definition } from '#shared/definitions'
import { oneLine, shellWord } from '#shared/text'
import type { GrantKind, TrustReview } from '#shared/trust'
import { styled, table, type Line } from '../output'
import { aimed } from '../machine'

export function definitionTable(definitions: Definition[]): Line[] {
  return table(
    ['NAME', 'SCOPE', 'MODEL', 'DESCRIPTION'],
    definitions.map(({ name, scope, model, description }) => [
      oneLine(name, 256),
      scope,
      oneLine(model ?? 'inherit', 40),
      oneLine(description, 70),
    ]),
  )
}

export function placeOf({ path, line }: { path: string; line?: number }): string {
  return line ? `${path}:${line}` : path
}

/** What in a folder's configuration is not in force, and why. */
export function configWarnings({ problems, awaitingTrust, trustFolder }: ConfigReport): Line[] {
  const faults = problems.map(({ severity, message, ...place }) => [
    `${placeOf(place)}: `,
    styled(severity === 'error' ? 'red' : 'yellow', severity),
    `: ${message}`,
  ])
  if (awaitingTrust.length === 0) return faults
  return [
    ...faults,
    styled('yellow', 'Ignored until you trust this folder:'),
    ...awaitingTrust.map((phrase) => `  ${phrase}`),
    `To trust it: ${aimed('treeline trust')} ${shellWord(trustFolder)}`,
  ]
}

const GRANT_HEADINGS: Record<GrantKind, string> = {
  hook: 'Hooks that run',
  server: 'MCP servers that start',
  command: 'Commands that skills run',
  callback: 'Callbacks that agents run',
  setup: 'Set-up command for worktrees',
  check: 'Check command for merges',
  variable: 'Variables that are set',
  rule: 'Calls allowed without asking',
  mode: 'Permission modes that apply',
  folder: 'Other folders that agents may use',
  plugin: 'Plugins turned on or off',
  sandbox: 'The sandbox is loosened',
  'hooks-off': 'Your own hooks are turned off',
  import: 'Instructions imported from outside',
  link: 'Instructions linked from outside',
  memory: 'Agents that use your own agent memory',
  'agent-file': 'What other agents load',
}

/** The folder that trust covers, and all that it turns on. */
export function trustListing({ path, folder, grants, isPartial }: TrustReview): Line[] {
  const groups = Map.groupBy(grants, ({ kind, file }) => `${GRANT_HEADINGS[kind]} (${file})`)
  return [
    `Trust covers ${folder} and everything below it, later changes included.`,
    ...(path === folder ? [] : [styled('yellow', `That is the whole repository, not only ${path}.`)]),
    ...(grants.length === 0 ? ['Nothing in its files waits for trust.'] : []),
    ...[...groups].flatMap(([heading, group]) => [
      styled('bold', heading),
      // Indented throughout, so that no line of a command can pass for a heading.
      ...group.map(({ text }) => text.replace(/^/gm, '  ')),
    ]),
    ...(isPartial
      ? [styled('yellow', 'It holds too many folders to look into them all. The rest may turn on more.')]
      : []),
  ]
}
