// Other machines for tests: each is a Treeline behind a real sshd, in a network namespace of its own.
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir, userInfo } from 'node:os'
import { delimiter, join } from 'node:path'
import { execa } from 'execa'
import { shellWord } from '#shared/text'
import { CHECKOUT, type TestSandbox } from './sandbox'

/** Only root can make network namespaces. */
export const CAN_MAKE_NETWORKS = process.platform === 'linux' && process.getuid?.() === 0

export interface HostOptions {
  /** What `treeline` is there: this build by default, another script, or null for nothing. */
  treeline?: string | null
  /** Lines of sshd's config, which win over the usual ones. */
  sshd?: string[]
  /** Whether the desk knows its host key. */
  hostKey?: 'known' | 'unknown' | 'changed'
  /** The jump host that the desk's config names for it. */
  via?: string
  env?: Record<string, string>
  /** Makes the link in place of a plain veth pair. It must leave a device of that name in both namespaces. */
  wire?: (link: { device: string; desk: string; host: string; folder: string }) => Promise<unknown>
}

export interface TestHost {
  /** Drops what goes in these directions, without a word to either end. */
  cut(direction?: 'both' | 'to-desk'): Promise<void>
  mend(): Promise<void>
  /** The bytes that have crossed its link, both ways. */
  traffic(): Promise<number>
  /** The round trip of a TCP connection to it, as the kernel has measured it. */
  roundTripMs(): Promise<number>
}

export interface TestNetwork {
  /** For the desk's sandbox. Its `ssh` is the real one, in the desk's namespace and with the network's config. */
  env: { PATH: string }
  /** Serves a sandbox as the SSH host `name`. */
  serve(name: string, sandbox: TestSandbox, options?: HostOptions): Promise<TestHost>
  close(): Promise<void>
}

export async function openNetwork(): Promise<TestNetwork> {
  const root = await mkdtemp(join(tmpdir(), 'treeline-network-'))
  const prefix = `treeline-${randomBytes(4).toString('hex')}`
  const desk = `${prefix}-desk`
  const PATH = ['/usr/sbin', '/usr/bin', '/sbin', '/bin'].join(delimiter)
  const run = (program: string, ...args: string[]) =>
    execa(program, args, { env: { PATH }, extendEnv: false })
  const ip = (namespace: string, command: string) => run('ip', '-n', namespace, ...command.split(' '))
  const endings: (() => Promise<unknown>)[] = [() => rm(root, { recursive: true, force: true })]
  const config = join(root, 'ssh_config')

  async function addNamespace(name: string): Promise<void> {
    await run('ip', 'netns', 'add', name)
    endings.push(async () => {
      const { stdout } = await run('ip', 'netns', 'pids', name)
      if (stdout) await run('sh', '-c', 'kill -KILL "$@" || true', 'sh', ...stdout.split('\n'))
      await run('ip', 'netns', 'delete', name)
    })
  }

  async function makeKey(path: string): Promise<string> {
    await run('ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-f', path)
    return readFile(`${path}.pub`, 'utf8')
  }

  await addNamespace(desk)
  await mkdir('/run/sshd', { recursive: true })
  const userKey = await makeKey(join(root, 'key'))
  const common = [
    `User ${userInfo().username}`,
    `IdentityFile ${root}/key`,
    'IdentitiesOnly yes',
    `UserKnownHostsFile ${root}/known_hosts`,
    'GlobalKnownHostsFile none',
  ]
  await writeFile(config, `${common.join('\n')}\n`)
  await writeScript(join(root, 'bin/ssh'), `PATH=${PATH} exec ip netns exec ${desk} ssh -F ${config} "$@"`)
  let count = 0

  async function serve(name: string, sandbox: TestSandbox, options: HostOptions = {}): Promise<TestHost> {
    const number = ++count
    const [host, device, folder] = [`${prefix}-${number}`, `link${number}`, join(root, String(number))]
    const [near, far] = [`10.0.${number}.1`, `10.0.${number}.2`]
    await mkdir(folder)
    await addNamespace(host)
    if (options.wire) await options.wire({ device, desk, host, folder })
    else await ip(desk, `link add ${device} type veth peer name ${device} netns ${host}`)
    for (const [namespace, address] of [
      [desk, near],
      [host, far],
    ] as const) {
      await ip(namespace, `address add ${address}/24 dev ${device}`)
      await ip(namespace, `link set ${device} up`)
    }

    const {
      treeline = `exec ${shellWord(process.execPath)} ${shellWord(join(CHECKOUT, 'bin/treeline.mjs'))} "$@"`,
    } = options
    if (treeline !== null) await writeScript(join(folder, 'bin/treeline'), treeline)
    const env = {
      ...sandbox.env,
      PATH: [join(folder, 'bin'), sandbox.env.PATH].join(delimiter),
      ...options.env,
    }
    const variables = Object.entries(env).map(([key, value]) => shellWord(`${key}=${value}`))
    // A login goes on in the test's own network, where the scripted model listens and the test can look in.
    await writeScript(
      join(folder, 'login'),
      `exec nsenter --net=/proc/${process.pid}/ns/net env -i -C ${shellWord(sandbox.home)} ${variables.join(' ')} sh -c "$SSH_ORIGINAL_COMMAND"`,
    )
    const hostKey = await makeKey(join(folder, 'key'))
    const known = { known: hostKey, changed: userKey, unknown: undefined }[options.hostKey ?? 'known']
    if (known) await writeFile(join(root, 'known_hosts'), `${far} ${known}`, { flag: 'a' })
    await writeFile(config, `Host ${name}\n  HostName ${far}\n  ProxyJump ${options.via ?? 'none'}\n`, {
      flag: 'a',
    })
    const settings = [
      ...(options.sshd ?? []),
      `ListenAddress ${far}`,
      `HostKey ${folder}/key`,
      `AuthorizedKeysFile ${root}/key.pub`,
      `ForceCommand ${folder}/login`,
      `SetEnv HOME=${sandbox.home}`,
      ...['PidFile none', 'StrictModes no', 'PermitRootLogin yes', 'PermitUserRC no', 'UsePAM no'],
      ...['PasswordAuthentication no', 'KbdInteractiveAuthentication no'],
    ]
    await writeFile(join(folder, 'sshd_config'), `${settings.join('\n')}\n`)
    const sshd = run(
      'ip',
      'netns',
      'exec',
      host,
      '/usr/sbin/sshd',
      '-D',
      '-e',
      '-f',
      join(folder, 'sshd_config'),
    )
    // Its first words are that it listens. It ends with its namespace.
    sshd.catch(() => undefined)
    await once(sshd.stderr, 'data')

    return {
      async cut(direction = 'both') {
        await ip(host, `route replace blackhole ${near}`)
        if (direction === 'both') await ip(desk, `route replace blackhole ${far}`)
      },
      async mend() {
        await ip(host, 'route flush type blackhole')
        await ip(desk, `route flush type blackhole ${far}`)
      },
      async traffic() {
        const [{ stats64 }] = JSON.parse((await ip(desk, `-s -j link show ${device}`)).stdout)
        return stats64.rx.bytes + stats64.tx.bytes
      },
      async roundTripMs() {
        const { stdout } = await run('ss', '-N', desk, '-ti', 'dst', far)
        return Number(/minrtt:([\d.]+)/.exec(stdout)?.[1])
      },
    }
  }

  return {
    env: { PATH: [join(root, 'bin'), process.env.PATH].join(delimiter) },
    serve,
    async close() {
      for (const end of endings.splice(0).reverse()) await end()
    },
  }
}

async function writeScript(path: string, text: string): Promise<void> {
  await mkdir(join(path, '..'), { recursive: true })
  await writeFile(path, `#!/bin/sh\n${text}\n`, { mode: 0o755 })
}
