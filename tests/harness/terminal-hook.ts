import { randomUUID } from 'node:crypto'
import { appendFile, mkdir, readFile, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { jsonl, type ClaudeLine } from './claude-files'
import type { TestSandbox } from './sandbox'

/** A session of Claude Code's in a terminal, as far as Treeline can tell: its files, and its calls of the hook. */
export function terminalSession(sandbox: TestSandbox) {
  const { home, project, env } = sandbox
  const id = randomUUID()
  const transcript = join(home, '.claude/projects/project', `${id}.jsonl`)
  const fileOf = (agent?: string) =>
    agent ? join(dirname(transcript), id, 'subagents', `agent-${agent}.jsonl`) : transcript

  return {
    id,
    async write(lines: ClaudeLine[], agent?: string, meta?: object) {
      const file = fileOf(agent)
      await mkdir(dirname(file), { recursive: true })
      if (meta) await writeFile(file.replace(/jsonl$/, 'meta.json'), JSON.stringify(meta))
      const common = { sessionId: id, cwd: project, ...(agent && { agentId: agent, isSidechain: true }) }
      await appendFile(file, jsonl(lines, common, Date.now()))
    },
    /** Runs the command in the user's settings, and gives its decision. It must never look like a failure. */
    async ask(tool: string, input: object, more: object = {}, variables: object = {}) {
      const { hooks } = JSON.parse(await readFile(join(home, '.claude/settings.json'), 'utf8'))
      const request = { session_id: id, transcript_path: transcript, cwd: project, ...more }
      const { stdout, stderr } = await execa('sh', ['-c', hooks.PermissionRequest.at(-1).hooks[0].command], {
        input: JSON.stringify({ ...request, tool_name: tool, tool_input: input }),
        env: { PATH: env.PATH, HOME: home, ...variables },
        extendEnv: false,
      })
      if (stderr) throw new Error(stderr)
      return stdout ? JSON.parse(stdout).hookSpecificOutput.decision : undefined
    },
  }
}

export function suggesting(ruleContent: string): object {
  const rules = [{ toolName: 'Bash', ruleContent }]
  return {
    permission_suggestions: [{ type: 'addRules', behavior: 'allow', destination: 'localSettings', rules }],
  }
}
