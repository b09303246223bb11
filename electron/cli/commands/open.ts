import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { launchDemo } from '../../demo/launch'
import type { Command } from '../command'
import { report, warn } from '../output'
import { clientEnvironment, refuseInAgentShell, type Supervisor } from '../supervisor'
import { openBrowser, showWindow } from '../ui'

interface OpenFlags {
  browser?: true
  demo?: true
}

export function addOpenCommand(program: Command, supervisor: Supervisor): void {
  program
    .command('open')
    .description('open the window; this is the default command')
    .option('--browser', 'print the address and open a browser instead')
    .option('--demo', 'try Treeline with a scripted model: no key, and nothing is kept')
    .action(async (flags: OpenFlags) => {
      refuseInAgentShell()
      await (flags.demo ? openDemo(flags) : openSessions(supervisor, flags))
    })
}

async function openSessions(supervisor: Supervisor, { browser }: OpenFlags): Promise<void> {
  const env = clientEnvironment()
  await supervisor.call('key.offer', { env })
  const { url } = await supervisor.call('status', {})
  supervisor.disconnect()
  const wasShown = !browser && (await showWindow({ closeOn: interruption() }))
  report({ url }, () => (wasShown ? [] : [url]))
  if (!wasShown) await openBrowser(url)
}

async function openDemo({ browser }: OpenFlags): Promise<void> {
  const interrupted = interruption()
  const demo = await launchDemo(process.env)
  const over = Promise.race([interrupted, demo.ended])
  // A profile of its own, or a window that is already open would take this one's place.
  const profile = await mkdtemp(join(tmpdir(), 'treeline-demo-window-'))
  try {
    report({ url: demo.url }, ({ url }) => [url])
    warn('The demo is running, with a scripted model. Press Ctrl+C to end it.')
    warn(`The command line reaches it with TREELINE_HOME=${demo.dataFolder}`)
    if (!browser && (await showWindow({ closeOn: over, demo: { url: demo.url, profile } }))) return
    await openBrowser(demo.url)
    await over
  } finally {
    await demo.stop()
    await rm(profile, { recursive: true, force: true })
  }
}

function interruption(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve)
  })
}
