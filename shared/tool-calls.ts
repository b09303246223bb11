import { oneLine } from './text'

/** A tool call without its id, as rules and summaries see it. */
export interface Call {
  name: string
  input: Record<string, unknown>
}

/** Every tool of Treeline's own. */
export const TOOL_NAMES = [
  'Read',
  'Write',
  'Edit',
  'Bash',
  'Glob',
  'Grep',
  'Agent',
  'TaskStop',
  'SendMessage',
  'TaskCreate',
  'TaskUpdate',
  'TaskGet',
  'TaskList',
  'Skill',
  'WebFetch',
  'WebSearch',
  'AskUserQuestion',
  'EnterPlanMode',
  'ExitPlanMode',
  'ScheduleWakeup',
  'WaitForMcpServers',
  'StructuredOutput',
] as const

/** `Task` is the older name of `Agent`. */
export function canonicalToolName(name: string): string {
  return name === 'Task' ? 'Agent' : name
}

const SUBJECT_KEYS = [
  'command',
  'file_path',
  'pattern',
  'url',
  'query',
  'skill',
  'to',
  'subject',
  'taskId',
  'description',
  'task_id',
]

/** What a call is about: its command, file, pattern or address. A path under `cwd` is made relative. */
export function callSubject({ input }: Call, cwd?: string): string {
  const subject = SUBJECT_KEYS.map((key) => input[key]).find((value) => typeof value === 'string') ?? ''
  const isInside =
    cwd !== undefined &&
    subject === input.file_path &&
    ['/', '\\'].some((separator) => subject.startsWith(cwd + separator))
  return isInside ? subject.slice(cwd.length + 1) : subject
}

/** A call in a few words, such as `npm test` or `Edit src/app.ts`. */
export function callLabel(call: Call, cwd?: string): string {
  const subject = callSubject(call, cwd)
  return oneLine(call.name === 'Bash' && subject ? subject : `${call.name} ${subject}`, 120)
}

/** Claude Code's note to its model that a subagent has started in the background. */
export function isLaunchReceipt(text: string): boolean {
  return text.startsWith('Async agent launched')
}
