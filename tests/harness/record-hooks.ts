import { writeFile } from 'node:fs/promises'
import { execa } from 'execa'
import { CLAUDE_CODE_VERSION, installAgents } from '../../bin/tasks/agents.mjs'
import { HOOK_SHAPES, payloadsIn, prepareScenario, SCENES, shapesOf } from './hook-scenario'
import { prepareSandbox } from './sandbox'

// npm run record:hooks. Plays the scenario in the real Claude Code, and keeps the shapes of what its hooks got.

await installAgents()
const sandbox = await prepareSandbox({ agents: ['claude-code'], scenes: SCENES })
try {
  await prepareScenario(sandbox)
  const env = {
    ...sandbox.env,
    CLAUDE_CODE_ENABLE_TASKS: '1',
    CLAUDE_CODE_ENABLE_TODO_TOOLS: '1',
  }
  const run = execa({ cwd: sandbox.project, env, extendEnv: false, stdin: 'ignore', timeout: 120_000 })
  // It offers Glob and Grep only when they are named.
  await run`claude -p LEAD --permission-mode default --mcp-config mcp.json --allowedTools Glob,Grep`
  await run`claude -p ${'/compact Briefly.'} --continue`
  const recording = { claudeCode: CLAUDE_CODE_VERSION, shapes: shapesOf(payloadsIn(sandbox.home)) }
  await writeFile(HOOK_SHAPES, `${JSON.stringify(recording, null, 2)}\n`)
} finally {
  await sandbox.close()
}
