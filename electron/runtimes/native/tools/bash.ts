import { addAbortListener } from 'node:events'
import { realpath } from 'node:fs/promises'
import { resolve } from 'node:path'
import { z } from 'zod'
import { coded, type Coded } from '#shared/language/coded'
import { isSwitchedOn } from '#shared/session-options'
import { textBlock } from '#shared/transcript'
import { withoutRedrawing } from '../../../platform/processes/bounded-output'
import { MAX_TIMER_MS } from '../../../platform/processes/run-process'
import type { Host } from '../../host'
import { LiveOutput } from '../../live-output'
import type { Adopted, OwnCommands } from './background-commands'
import { RunningCommand } from './running-command'
import { locate } from './shell-folder'
import type { Tool, ToolContext, ToolOutput } from './tool'

const DEFAULT_TIMEOUT_MS = 120_000
const ENDS_WITH_TURN =
  'You will be told if it exits while you work, but without nohup it ends with your turn. So to wait for it, run sleep instead of ending your turn.'

const input = z.object({
  command: z.string().min(1).describe('The bash command or script.'),
  description: z.string().optional().describe('What it does, in a few plain words for the user.'),
  timeout: z
    .number()
    .positive()
    .optional()
    .describe(`How long to wait for it, in milliseconds. Default ${DEFAULT_TIMEOUT_MS}.`),
  run_in_background: z.boolean().optional().describe('Return at once and leave the command running.'),
  cwd: z
    .string()
    .min(1)
    .optional()
    .describe('Where to run it. By default, where the last cd left the shell.'),
})
type Input = z.infer<typeof input>

const description = `Runs a command with bash, and returns its stdout and stderr together.

- cd lasts between calls, within the working folders, and the file tools follow it. Variables and activated environments do not last, so chain what needs them.
- There is no terminal, input, editor or pager. Pass the flags that skip prompts, and git's messages with -m.
- Use Read, Edit, Write, Glob and Grep for files, rather than cat, sed, find or grep: they need fewer approvals, and show the user what changed.
- The user sees the output as it comes. Long output is cut in the middle and saved to a file, so there is no need to pipe through head or tail.
- For a server, a watcher or a long job, set run_in_background. You get a task id for TaskStop and an output file to Read, and you are told when the command exits, so do not poll or sleep.
- A command that passes its timeout moves to the background, and so does whatever a command leaves running. A subagent's background commands end when it reports, unless they were started with nohup.`

export interface Shell {
  commands: OwnCommands
  showOutput: Host['showOutput']
  /** The working folders besides the agent's own. */
  extraFolders: () => readonly string[]
  /** Whether the agent's background commands outlive its turn, as only a lead's do. */
  outlivesTurn: boolean
}

/** How a call ended, apart from what the command printed. */
interface Ending extends Pick<ToolOutput, 'status' | 'shellFolder'> {
  summary?: Coded
  notes: (string | undefined)[]
  task?: Adopted
}

export function bashTool(shell: Shell): Tool<Input> {
  return {
    name: 'Bash',
    description,
    input,
    concurrent: false,

    async run(request, context) {
      const cwd = resolve(context.cwd, request.cwd ?? '')
      const { fault } = cwd === context.cwd ? {} : await locate(cwd, [context.cwd, ...shell.extraFolders()])
      if (fault) {
        const text = `The command did not run: ${fault}. The shell is back in ${context.cwd}`
        return { status: 'error', content: [textBlock(text)], shellFolder: null }
      }
      context.signal.throwIfAborted()
      const live = new LiveOutput((patch) => shell.showOutput(context.callId, patch))
      const running = await RunningCommand.start(request.command, { ...context, cwd }, live)
      try {
        return await attend(running, { ...request, cwd }, context, shell)
      } catch (error) {
        live.close()
        await running.stop()
        throw error
      }
    },
  }
}

/** Waits for as long as the call should, and then either the command is over or it is in the background. */
async function attend(
  running: RunningCommand,
  { timeout = DEFAULT_TIMEOUT_MS, run_in_background, cwd }: Input & { cwd: string },
  context: ToolContext,
  { commands, extraFolders, outlivesTurn }: Shell,
): Promise<ToolOutput> {
  const { signal, env, outputFolder } = context
  const mayGoOn = !isSwitchedOn(env, 'CLAUDE_CODE_DISABLE_BACKGROUND_TASKS')
  const isAskedFor = run_in_background === true && mayGoOn
  const exit = isAskedFor ? undefined : await exitWithin(running, timeout, signal)
  const move = exit && (await moveOf(running.folder, cwd, [context.cwd, ...extraFolders()]))
  const hasFailed = exit !== undefined && exit.exitCode !== 0
  const exitCode = String(exit?.exitCode)
  const ending: Ending = {
    ...(hasFailed && { status: 'error', summary: coded('summary.exitCode', { exitCode }) }),
    shellFolder: move?.shellFolder,
    notes: [hasFailed ? `Exit code ${exitCode}` : undefined, move?.note],
  }
  const finish = async (end: RunningCommand['finished'], more: Partial<Ending>): Promise<ToolOutput> => {
    const { note } = await end
    return outputOf(running, running.text, {
      ...ending,
      ...more,
      notes: [...ending.notes, ...(more.notes ?? []), note],
    })
  }

  if (signal.aborted) {
    const notes = ['Interrupted before it finished.']
    return finish(running.stop(), { status: 'error', summary: coded('summary.interrupted'), notes })
  }
  if (exit && !exit.leftRunning) return finish(running.finished, {})
  if (!mayGoOn && exit) return finish(running.stop(), { notes: ['What it left running was ended with it.'] })
  if (!mayGoOn) {
    const notes = [`Timed out after ${timeout / 1000} s, and was ended. If it needs longer, raise timeout.`]
    return finish(running.stop(), { status: 'error', summary: coded('summary.timedOut'), notes })
  }

  const { text } = running
  const task = await commands.adopt(running, outputFolder)
  const [summary, what] = exit
    ? (['summary.leftRunning', 'What it started goes on'] as const)
    : isAskedFor
      ? (['summary.background', 'Running'] as const)
      : (['summary.movedToBackground', `Not finished after ${timeout / 1000} s, so it goes on`] as const)
  const told = exit ? '' : outlivesTurn ? ' You will be told when it exits.' : ` ${ENDS_WITH_TURN}`
  const note = `${what} in the background with task id ${task.taskId}.${told} Its output so far is in ${task.outputFile}`
  if (isAskedFor)
    return { content: [textBlock(note)], summary: coded(summary), response: responseOf('', task) }
  return outputOf(running, text, { summary: coded(summary), ...ending, notes: [...ending.notes, note], task })
}

/** Undefined if the time runs out or the turn is interrupted first. */
async function exitWithin(
  running: RunningCommand,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Awaited<RunningCommand['exited']> | undefined> {
  const { promise, resolve: giveUp } = Promise.withResolvers<undefined>()
  const timer = setTimeout(() => giveUp(undefined), Math.min(timeoutMs, MAX_TIMER_MS))
  const listener = addAbortListener(signal, () => giveUp(undefined))
  try {
    return await Promise.race([running.exited, promise])
  } finally {
    clearTimeout(timer)
    listener[Symbol.dispose]()
  }
}

/** Where the next command starts, if this one changed that. */
async function moveOf(
  end: string | undefined,
  start: string,
  workingFolders: [own: string, ...others: string[]],
): Promise<{ shellFolder: string | null; note: string } | undefined> {
  const [own] = workingFolders
  if (end === undefined || (end === own && start === own)) return undefined
  const found = await locate(end, workingFolders)
  if (found.fault !== undefined)
    return { shellFolder: null, note: `${found.fault}, so the shell is back in ${own}` }
  const [realStart, realOwn] = await Promise.all([start, own].map((each) => realpath(each).catch(() => each)))
  if (found.real === realStart) return undefined
  return {
    shellFolder: found.real === realOwn ? null : found.real,
    note: `The shell is now in ${found.real}`,
  }
}

function outputOf({ live }: RunningCommand, text: string, { notes, task, ...ending }: Ending): ToolOutput {
  const printed = withoutRedrawing(text.trimEnd())
  const said = notes.filter((note) => note !== undefined)
  const bracketed = said.map((note) => (note.startsWith('[') ? note : `[${note}]`))
  const hasFailed = ending.status === 'error'
  const shown = [printed || (hasFailed || task ? '' : '[No output]'), ...bracketed]
    .filter(Boolean)
    .join('\n\n')
  const drawn = live.drawn()
  if (!task) live.close()
  const noteLines = bracketed.flatMap((note) => ['', ...note.split('\n')]).map((line) => [{ text: line }])
  return {
    summary: printed
      ? coded('summary.lines', { count: printed.split('\n').length })
      : coded('summary.noOutput'),
    ...ending,
    content: [textBlock(shown)],
    ...(drawn && { screen: { ...drawn, lines: [...drawn.lines, ...noteLines] } }),
    response: hasFailed ? [...said, printed].join('\n').trimEnd() : responseOf(printed, task),
  }
}

function responseOf(stdout: string, task: Ending['task']): Record<string, unknown> {
  const background = task && { backgroundTaskId: task.taskId, backgroundOutputPath: task.outputFile }
  return { stdout, stderr: '', interrupted: false, isImage: false, noOutputExpected: false, ...background }
}
