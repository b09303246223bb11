import type { BackgroundCommand, Output, OutputLine } from '#shared/commands'
import { shortId } from '#shared/ids'
import { oneLine } from '#shared/text'
import { styled, table, type Line, type Span, type Style } from '../output'

export function outputLines({ first, lines }: Output, margin = ''): Line[] {
  return [
    ...(first > 0 ? [styled('dim', `${margin}Earlier lines are left out.`)] : []),
    ...lines.map((line) => [margin, ...outputSpans(line)]),
  ]
}

export function outputSpans(line: OutputLine): Span[] {
  return line.map(({ text, color, filled, bold, dim, underline }) => {
    const styles: (Style | undefined)[] = [
      color,
      filled && 'inverse',
      bold && 'bold',
      dim && 'dim',
      underline && 'underline',
    ]
    return { text, style: styles.filter((style) => style !== undefined) }
  })
}

export function commandTable(commands: BackgroundCommand[]): Line[] {
  return table(
    ['ID', 'AGENT', 'STATE', 'ADDRESS', 'COMMAND'],
    commands.map((each) => [
      each.id,
      shortId(each.agentId),
      stateOf(each),
      (each.endedAt === null && each.addresses.join(' ')) || '-',
      oneLine(each.command, 80),
    ]),
  )
}

function stateOf({ endedAt, exitCode }: BackgroundCommand): Span {
  if (endedAt === null) return styled('cyan', 'running')
  return exitCode === null
    ? styled('dim', 'ended')
    : styled(exitCode === 0 ? 'green' : 'red', `exit ${exitCode}`)
}
