import type { Hook } from '#shared/definitions'
import { messageOf } from '#shared/errors'
import type { Environment } from '#shared/session-options'
import { typeOf, type AgentRun } from '../agent-run'
import { runProcess, type RunResult } from '../../../platform/processes/run-process'

// How a user's command is run, whether it is a hook or a callback.

type Command = Pick<Hook, 'command' | 'args' | 'projectRoot' | 'pluginRoot'> & { env?: Environment }

/** The fields of the input that every one of them gets. It brings the transcript files up to date first. */
export async function hookInput(agent: AgentRun): Promise<object> {
  const { session, id, kind, name, cwd, now } = agent
  const { id: sessionId, rootId } = session.facts
  const [root, own] = await Promise.all(
    [rootId, id].map((agentId) => session.transcriptFiles.update(agentId)),
  )
  return {
    session_id: sessionId,
    transcript_path: root,
    cwd,
    permission_mode: now.mode,
    model: now.modelId,
    agent_type: typeOf(agent),
    ...(kind !== 'lead' && { agent_id: id, agent_transcript_path: own }),
    ...(kind === 'teammate' && { teammate_name: name, team_name: sessionId }),
  }
}

/** A program that cannot start counts as one that failed. It throws only if the run is stopped. */
export async function runCommand(
  { session, id, cwd, signal }: AgentRun,
  { command, args, projectRoot, pluginRoot, env }: Command,
  stdin: string,
  timeoutSeconds: number,
): Promise<RunResult> {
  const folders: Record<string, string> = {
    CLAUDE_PROJECT_DIR: projectRoot ?? session.profile.projectRoot,
    ...(pluginRoot && { CLAUDE_PLUGIN_ROOT: pluginRoot }),
  }
  // Without a shell, nothing else would fill these in.
  const fill = (word: string): string =>
    word.replace(/\$\{(CLAUDE_\w+)\}/g, (written, name: string) => folders[name] ?? written)
  const [program, words] = args ? [fill(command), args.map(fill)] : ['bash', ['-c', command]]
  const run = await runProcess(program, words, {
    cwd,
    env: { ...session.envOf(id), ...folders, ...env },
    stdin,
    timeoutMs: timeoutSeconds * 1000,
    signal,
  }).catch((error: unknown): RunResult => ({
    outcome: 'exited',
    exitCode: 127,
    stdout: '',
    stderr: messageOf(error),
  }))
  signal.throwIfAborted()
  return run
}
