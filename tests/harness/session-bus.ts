import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { execa } from 'execa'
import { waitUntil } from '../../electron/platform/waiting'

/** It names no folder of services, so nothing starts that a test did not start. */
const configuration = (socket: string) => `<busconfig>
  <type>session</type>
  <listen>unix:path=${socket}</listen>
  <policy context="default">
    <allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/>
  </policy>
</busconfig>`

const DAEMON = ['org.freedesktop.DBus', '/org/freedesktop/DBus', 'org.freedesktop.DBus']

export type SessionBus = Awaited<ReturnType<typeof openSessionBus>>

/** A D-Bus session of the test's own, with a home for the services that it starts there. Linux only. */
export async function openSessionBus(display: Record<string, string> = {}) {
  const home = await mkdtemp(join(tmpdir(), 'treeline-bus-'))
  const address = `unix:path=${join(home, 'bus')}`
  const runtime = join(home, 'run')
  const own = { PATH: process.env.PATH, HOME: home, XDG_RUNTIME_DIR: runtime, LANG: 'C.UTF-8' }
  const env = { ...own, ...display, DBUS_SESSION_BUS_ADDRESS: address }
  const run = execa({ env, extendEnv: false })
  const children = new Set<ChildProcess>()

  function start(program: string, args: string[], output: 'pipe' | 'ignore' = 'ignore') {
    const child = spawn(program, args, { env, stdio: ['pipe', output, output] })
    children.add(child.once('exit', () => children.delete(child)))
    return child
  }

  async function end(child: ChildProcess) {
    if (child.kill('SIGKILL')) await once(child, 'exit')
  }

  /** Takes what `busctl` does after the verb, and gives the answer's values. */
  async function ask(verb: 'call' | 'get-property', ...args: string[]): Promise<any> {
    const { stdout } = await run('busctl', [`--address=${address}`, '--json=short', '--', verb, ...args])
    return stdout ? JSON.parse(stdout).data : undefined
  }

  async function waitForOwner(name: string, isOwned: boolean) {
    const holds = async () => (await ask('call', ...DAEMON, 'NameHasOwner', 's', name))[0] === isOwned
    if (!(await waitUntil(holds, 30_000))) throw new Error(`${name} did not ${isOwned ? 'come' : 'go'}.`)
  }

  await mkdir(runtime, { mode: 0o700 })
  await writeFile(join(home, 'bus.conf'), configuration(join(home, 'bus')))
  const daemon = start('dbus-daemon', [`--config-file=${join(home, 'bus.conf')}`, '--print-address'], 'pipe')
  await once(daemon.stdout!, 'data')

  return {
    home,
    daemon,
    /** What a program needs in order to join. */
    env: { DBUS_SESSION_BUS_ADDRESS: address },
    run,
    ask,
    /** Starts a service, and waits until it has its name. */
    async serve(name: string, [program, ...args]: string[], input = '') {
      const child = start(program!, args)
      child.stdin!.end(input)
      await waitForOwner(name, true)
      return { process: child, stop: () => end(child).then(() => waitForOwner(name, false)) }
    },
    /** A list that grows by the values of each call or signal of this name. */
    async overhear(member: string): Promise<any[][]> {
      const heard: any[][] = []
      let isListening = false
      const matches = [member, 'GetId'].map((name) => `--match=member=${name}`)
      const monitor = start('busctl', [`--address=${address}`, '--json=short', ...matches, 'monitor'], 'pipe')
      createInterface(monitor.stdout!).on('line', (line) => {
        const message = JSON.parse(line)
        if (message.member === member) heard.push(message.payload.data)
        else isListening = true
      })
      // A newer busctl does not say when it has begun, so it is given a call to hear.
      const hasBegun = () => ask('call', ...DAEMON, 'GetId').then(() => isListening)
      if (!(await waitUntil(hasBegun, 30_000))) throw new Error('busctl hears nothing.')
      return heard
    },
    async close() {
      await Promise.all([...children].map(end))
      await rm(home, { recursive: true, force: true, maxRetries: 5 })
    },
  }
}
