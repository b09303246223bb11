import { join } from 'node:path'
import { Client } from '#shared/client'
import { codedOf, TreelineError } from '#shared/errors'
import { coded, word } from '#shared/language/coded'
import { ensureSupervisor } from '../client/supervisor-process'
import type { DemoReport } from './launch'
import { createSandbox } from './sandbox'
import { prepareScenario, scenarioScript, startQueue } from './scenario/scenario'

// Registered first, so that a signal during set-up still leads to the clean-up.
const stopped = new Promise((resolve) => {
  for (const event of ['SIGINT', 'SIGTERM', 'SIGHUP', 'disconnect']) process.on(event, resolve)
})

runDemo().then(
  () => process.exit(0),
  async (error: unknown) => {
    await report({ failure: codedOf(error) })
    process.exit(1)
  },
)

async function runDemo(): Promise<void> {
  const speed = Number(process.env.TREELINE_DEMO_SPEED ?? 1)
  if (!(speed > 0)) throw new TreelineError('invalid', coded('start.demoSpeed'))
  const sandbox = await createSandbox('demo', { script: scenarioScript(speed) })
  try {
    // The supervisor's temporary files go where they are removed with the rest.
    const env = { ...sandbox.env, TREELINE_DEMO: '1', TMPDIR: sandbox.root, TEMP: sandbox.root }
    const script = join(import.meta.dirname, 'supervisor.js')
    const url = await ensureSupervisor({ node: process.execPath, script, env })
    const client = await Client.connect(url)
    const sessions = await prepareScenario(sandbox, client)
    const started = await client.call('sessions.create', { sessions, env: sandbox.env })
    // It fails if the user has removed that work, or closed the demo, first.
    startQueue(sandbox, client, started).catch(() => undefined)
    await report({ url, dataFolder: sandbox.dataFolder })
    await Promise.race([stopped, client.closed])
  } finally {
    await sandbox.close()
  }
}

/** Tells the parent process or, when run by hand, the terminal. */
async function report(message: DemoReport): Promise<void> {
  if (process.send) await new Promise((resolve) => process.send?.(message, resolve))
  else if ('url' in message) console.log(message.url)
  else console.error(word(message.failure))
}
