import type { NewSession } from '#shared/session-options'
import type { Call } from '#shared/tool-calls'
import type { Files } from '../sandbox'

/** What one agent of the demo does and says. */
export interface AgentScript {
  /** Its first message, by which its conversation is recognised. */
  task: string
  steps: ScriptStep[]
  /** Its report once every call and subagent has succeeded. Its parent looks for this text. */
  success: string
  /** The rest of that report, given the output of its last call. */
  details?: string | ((output: string) => string)
  /** Its report otherwise. Its parent looks for this text too. */
  failure: string
  /** Its answer to a message from the user, if the script is not in English. */
  replyToUser?: string
}

export interface Subagent extends AgentScript {
  type: string
  description: string
  background?: boolean
}

/** It is recognised by its name, since a task or a message may be the first thing to reach it. */
export interface Teammate extends Omit<AgentScript, 'task'> {
  name: string
  agent: string
}

export interface Lead extends AgentScript {
  session: Pick<NewSession, 'name' | 'permissionMode' | 'allowedTools' | 'worktree'>
  team?: Teammate[]
  /** Played at once, to be finished by the time that the user looks. */
  instant?: boolean
}

/** One reply that calls tools or starts subagents. */
export interface ScriptStep {
  /** Text that must have reached it before this step, and what it says until then. */
  waitFor?: { words: string[]; untilThen: string }
  thinking?: string
  text?: string
  /** Seconds between the text and the calls. */
  pauseSeconds?: number
  calls?: Call[]
  subagents?: Subagent[]
}

export interface Project {
  name: string
  files: Files
  leads: Lead[]
  /** Its leads' work joins the merge queue once they have all finished. */
  isQueued?: boolean
}

export function step(text: string, ...calls: Call[]): ScriptStep {
  return { text, calls }
}

export function slowStep(pauseSeconds: number, text: string, ...calls: Call[]): ScriptStep {
  return { text, pauseSeconds, calls }
}

export function delegate(text: string, ...subagents: Subagent[]): ScriptStep {
  return { text, subagents }
}

export function read(file_path: string): Call {
  return { name: 'Read', input: { file_path } }
}

export function grep(pattern: string, path: string): Call {
  return { name: 'Grep', input: { pattern, path, output_mode: 'content' } }
}

export function glob(pattern: string): Call {
  return { name: 'Glob', input: { pattern } }
}

export function edit(file_path: string, old_string: string, new_string: string): Call {
  return { name: 'Edit', input: { file_path, old_string, new_string } }
}

export function write(file_path: string, content: string): Call {
  return { name: 'Write', input: { file_path, content } }
}

export function bash(command: string, description: string): Call {
  return { name: 'Bash', input: { command, description } }
}

export function message(to: string, text: string): Call {
  return { name: 'SendMessage', input: { to, message: text } }
}

export function agentCall({ type, description, task, background }: Subagent): Call {
  const input = { subagent_type: type, description, prompt: task }
  return { name: 'Agent', input: background ? { ...input, run_in_background: true } : input }
}

/** A file for `.claude/agents/`, with its path. */
export function definition(name: string, description: string, tools: string, prompt: string): Files {
  return {
    [`.claude/agents/${name}.md`]: `---\nname: ${name}\ndescription: ${description}\ntools: ${tools}\n---\n\n${prompt}\n`,
  }
}

export function manifest(name: string, version: string, more: object = {}): Files {
  const fields = { name, version, private: true, type: 'module', ...more }
  return { 'package.json': `${JSON.stringify(fields, null, 2)}\n` }
}
