import type { AgentId, SessionId } from './ids'

export type Hue = 'red' | 'green' | 'yellow' | 'blue' | 'magenta' | 'cyan'

/** A piece of a line in one style. Its text holds no control character but tab. */
export interface OutputSpan {
  text: string
  color?: Hue
  /** The colour is its background. */
  filled?: true
  bold?: true
  dim?: true
  underline?: true
}

export type OutputLine = OutputSpan[]

/** The last lines of a command's output, as a terminal would show them. */
export interface Output {
  /** How many earlier lines are no longer kept. */
  first: number
  lines: OutputLine[]
}

/** Its lines replace those from the line numbered `from` on, counting from 0. */
export interface OutputPatch extends Output {
  from: number
}

export const NO_OUTPUT: Output = { first: 0, lines: [] }

export function patched(output: Output = NO_OUTPUT, { first, from, lines }: OutputPatch): Output {
  return { first, lines: [...output.lines.slice(first - output.first, from - output.first), ...lines] }
}

export function plainLine(line: OutputLine): string {
  return line.map(({ text }) => text).join('')
}

/** A command that runs, or lately ran, beside its agent. */
export interface BackgroundCommand {
  id: string
  sessionId: SessionId
  agentId: AgentId
  /** For an outside agent's, that agent's description of it. */
  command: string
  startedAt: number
  endedAt: number | null
  /** Null while it runs, if it was stopped, and where it is not known. */
  exitCode: number | null
  /** The addresses on its own machine that it has printed, as URLs. */
  addresses: string[]
}
