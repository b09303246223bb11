import { z } from 'zod'
import { coded, type Coded } from '#shared/language/coded'
import { isSwitchedOn } from '#shared/session-options'
import { textBlock } from '#shared/transcript'
import type { OwnCommands } from './background-commands'
import { runProcess } from '../../../platform/processes/run-process'
import { bashArguments, leftoverNote } from '../../../platform/processes/shell'
import type { Tool, ToolContext, ToolOutput } from './tool'

const DEFAULT_TIMEOUT_MS = 120_000
const MAX_TIMEOUT_MS = 600_000

const input = z.object({
  command: z.string().min(1).describe('The bash command or script.'),
  description: z.string().optional().describe('What it does, in a few plain words for the user.'),
  timeout: z
    .number()
    .positive()
    .max(MAX_TIMEOUT_MS)
    .optional()
    .describe(`In milliseconds. Default ${DEFAULT_TIMEOUT_MS}. A background command has no time limit.`),
  run_in_background: z.boolean().optional().describe('Return at once and leave the command running.'),
})
type Input = z.infer<typeof input>

const description = `Runs a command with bash, and returns its stdout and stderr together.

- Every call is a fresh shell in the working folder. cd, variables and activated environments do not carry over, so chain what belongs together: cd app && npm test.
- There is no terminal, input, editor or pager. Pass the flags that skip prompts, and git's messages with -m.
- Use Read, Edit, Write, Glob and Grep for files, rather than cat, sed, find or grep: they need fewer approvals, and show the user what changed.
- Long output is cut in the middle and saved to a file, so there is no need to pipe through head or tail.
- When the shell exits or times out, whatever it started is ended too, even with & or nohup.
- For a server, a watcher or a long job, set run_in_background. You get a task id for TaskStop and an output file to Read, and you are told when the command exits, so do not poll or sleep. A subagent's background commands end when it reports.`

export function bashTool(commands: OwnCommands): Tool<Input> {
  return {
    name: 'Bash',
    description,
    input,
    concurrent: false,

    async run({ command, timeout = DEFAULT_TIMEOUT_MS, run_in_background }, context) {
      if (!run_in_background || isSwitchedOn(context.env, 'CLAUDE_CODE_DISABLE_BACKGROUND_TASKS')) {
        return runInForeground(command, timeout, context)
      }
      context.signal.throwIfAborted()
      const { taskId, outputFile } = await commands.start(command, context)
      const text = `Running in the background with task id ${taskId}. You will be told when it exits. Its output so far is in ${outputFile}`
      const response = { ...responseOf(''), backgroundTaskId: taskId, backgroundOutputPath: outputFile }
      return { content: [textBlock(text)], summary: coded('summary.background'), response }
    },
  }
}

async function runInForeground(
  command: string,
  timeoutMs: number,
  context: ToolContext,
): Promise<ToolOutput> {
  const { cwd, env, signal } = context
  const running: string[] = []
  const onEnding = (names: string[]): void => void running.push(...names)
  const result = await runProcess('bash', bashArguments(command), { cwd, env, signal, timeoutMs, onEnding })
  const printed = (result.stderr + result.stdout).trimEnd()
  const failure = (summary: Coded, note: string): ToolOutput => ({
    status: 'error',
    content: [textBlock(printed === '' ? `[${note}]` : `${printed}\n\n[${note}]`)],
    summary,
    response: `${note}\n${printed}`.trimEnd(),
  })

  if (result.outcome === 'aborted')
    return failure(coded('summary.interrupted'), 'Interrupted before it finished.')
  if (result.outcome === 'timed-out') {
    const advice = 'If it needs longer, raise timeout or set run_in_background.'
    return failure(
      coded('summary.timedOut'),
      `Timed out after ${timeoutMs / 1000} s, and was ended. ${advice}`,
    )
  }
  if (result.exitCode !== 0)
    return failure(
      coded('summary.exitCode', { exitCode: String(result.exitCode) }),
      `Exit code ${result.exitCode}`,
    )
  const text = [printed || '[No output]', leftoverNote(command, running)].filter(Boolean).join('\n\n')
  const summary =
    printed === '' ? coded('summary.noOutput') : coded('summary.lines', { count: printed.split('\n').length })
  return { content: [textBlock(text)], summary, response: responseOf(printed) }
}

function responseOf(stdout: string): Record<string, unknown> {
  return { stdout, stderr: '', interrupted: false, isImage: false, noOutputExpected: false }
}
