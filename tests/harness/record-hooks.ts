import { writeFile } from 'node:fs/promises'
import { execa } from 'execa'
import { installPeer, PEER_PROGRAM } from '../../bench/sessions/products'
import { serveUnchecked } from '../../bench/sessions/workload'
import { scenes, turnOf } from '../../electron/demo/script'
import { HOOK_SHAPES, payloadsIn, prepareScenario, SCENES, shapesOf } from './hook-scenario'
import { prepareSandbox } from './sandbox'

// npm run record:hooks. Plays the scenario in the real Claude Code, and keeps the shapes of what its hooks got.

const version = await installPeer()
const script = scenes(SCENES)
const model = await serveUnchecked((request) => script(turnOf(request, new AbortController().signal)))
const sandbox = await prepareSandbox()
try {
  await prepareScenario(sandbox)
  const env = {
    ...sandbox.env,
    ANTHROPIC_BASE_URL: model.url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_ENABLE_TASKS: '1',
    CLAUDE_CODE_ENABLE_TODO_TOOLS: '1',
  }
  const claude = execa({ cwd: sandbox.project, env, extendEnv: false, stdin: 'ignore', timeout: 120_000 })
  // It offers Glob and Grep only when they are named.
  await claude`${PEER_PROGRAM} -p LEAD --permission-mode default --mcp-config mcp.json --allowedTools Glob,Grep`
  await claude`${PEER_PROGRAM} -p ${'/compact Briefly.'} --continue`
  const recording = { claudeCode: version, shapes: shapesOf(payloadsIn(sandbox.home)) }
  await writeFile(HOOK_SHAPES, `${JSON.stringify(recording, null, 2)}\n`)
} finally {
  model.close()
  await sandbox.close()
}
