import type { ConfigReport, Definition } from '#shared/definitions'
import { oneLine } from '#shared/text'
import { styled, type Line } from '../output'
import { table } from './table'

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

/** What in a folder's configuration is not in force, and why. */
export function configWarnings({ problems, awaitingTrust, trustFolder }: ConfigReport): Line[] {
  const faults = problems.map(({ path, line, severity, message }) => [
    `${path}${line === undefined ? '' : `:${line}`}: `,
    styled(severity === 'error' ? 'red' : 'yellow', severity),
    `: ${message}`,
  ])
  if (awaitingTrust.length === 0) return faults
  return [
    ...faults,
    styled('yellow', 'Ignored until you trust this folder:'),
    ...awaitingTrust.map((phrase) => `  ${phrase}`),
    `To trust it: treeline trust ${shellWord(trustFolder)}`,
  ]
}

export function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`
}
