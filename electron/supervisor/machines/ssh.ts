// Runs the user's own ssh, and says what went wrong in its terms.
import { glob, readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { decodeText } from '#shared/decode-text'
import { codedOf } from '#shared/errors'
import { coded, type Coded } from '#shared/language/coded'
import { isDestination, type MachineState } from '#shared/machines'
import type { Environment } from '#shared/session-options'
import { oneLine, shellWord, tail } from '#shared/text'
import { spawnGroup, type ProcessGroup } from '../../platform/processes/process-group'

export const CONNECT_TIMEOUT_SECONDS = 20
/** The status with which ssh reports a fault of its own. */
export const SSH_FAILED = 255
const STDERR_CHARS = 8000

/** Whatever the user's config says, nobody is there to type, and the other machine is lent nothing of this one's. */
const OPTIONS = [
  'BatchMode=yes',
  'ForwardAgent=no',
  'ForwardX11=no',
  'ClearAllForwardings=yes',
  'RemoteCommand=none',
  // It uses a shared connection that the user has opened, but never becomes one that others depend on.
  'ControlMaster=no',
  `ConnectTimeout=${String(CONNECT_TIMEOUT_SECONDS)}`,
  'ServerAliveInterval=60',
]

/** Why a machine is not connected. */
export class MachineFault extends Error {
  readonly state: Exclude<MachineState, 'connecting' | 'connected'>
  readonly why: Coded

  constructor(state: MachineFault['state'], why: Coded) {
    super(state)
    this.state = state
    this.why = why
  }
}

export interface Ssh extends ProcessGroup {
  stdin: NonNullable<ProcessGroup['stdin']>
  /** The end of what it has printed on standard error. */
  errors: () => string
}

/** Runs a script of one line with sh, whatever the login shell there is. */
export async function runOverSsh(destination: string, script: string, env: Environment): Promise<Ssh> {
  const options = OPTIONS.flatMap((option) => ['-o', option])
  const args = ['-T', ...options, '--', destination, `sh -c ${shellWord(script)}`]
  // A jump host's ssh is not given BatchMode. It has no terminal, and must not open a dialog either.
  const quiet = { ...env, SSH_ASKPASS_REQUIRE: 'never' }
  const group = await spawnGroup('ssh', args, { cwd: homedir(), env: quiet, openStdin: true }).catch(
    (error: unknown) => {
      throw new MachineFault('offline', coded('machine.noSsh', { cause: codedOf(error) }))
    },
  )
  let errors = ''
  group.stderr.setEncoding('utf8').on('data', (text: string) => (errors = tail(errors + text, STDERR_CHARS)))
  return { ...group, stdin: group.stdin as Ssh['stdin'], errors: () => errors }
}

/** For an ssh that ended with `SSH_FAILED`. OpenSSH does not translate its messages. */
export function sshFault(destination: string, errors: string): MachineFault {
  const refusal = refusalIn(errors)
  const cause = lastWords(errors)
  if (!refusal) return new MachineFault('offline', coded('machine.unreachable', { destination, cause }))
  // ssh names a connection through a proxy so. If that closed by itself, the refusal before it was the proxy's.
  const isOnTheWay = errors.includes('Connection closed by UNKNOWN port')
  return new MachineFault(
    'refused',
    isOnTheWay
      ? coded('machine.jumpHost', { destination, cause })
      : coded(`machine.${refusal}`, { destination }),
  )
}

function refusalIn(errors: string): 'changedKey' | 'unknownKey' | 'password' | 'loginRefused' | undefined {
  const methods = /Permission denied \((.*)\)/.exec(errors)?.[1]
  if (errors.includes('REMOTE HOST IDENTIFICATION HAS CHANGED')) return 'changedKey'
  if (errors.includes('Host key verification failed')) return 'unknownKey'
  if (methods && /password|keyboard-interactive/.test(methods)) return 'password'
  return methods !== undefined || errors.includes('Too many authentication failures')
    ? 'loginRefused'
    : undefined
}

export function lastWords(errors: string): string {
  return oneLine(errors.trim().split('\n').slice(-3).join(' '), 400)
}

/** The hosts that the user's SSH config and the files that it includes name, without patterns. */
export async function configuredHosts(home: string): Promise<string[]> {
  const folder = join(home, '.ssh')
  const files = new Set([join(folder, 'config')])
  const hosts = new Set<string>()
  for (const file of files) {
    const text = await readFile(file).then(decodeText, () => '')
    for (const [, keyword = '', rest = ''] of text.matchAll(/^[ \t]*(host|include)[ \t=]+([^#\r\n]*)/gim)) {
      const words = Array.from(rest.matchAll(/"([^"]*)"|\S+/g), ([word, quoted]) => quoted ?? word)
      if (keyword.toLowerCase() === 'host') {
        for (const host of words.filter(isDestination)) hosts.add(host)
      } else {
        const patterns = words.map((word) =>
          resolve(
            folder,
            word.replace(/^~(?=\/)/, () => home),
          ),
        )
        for await (const included of glob(patterns)) files.add(included)
      }
    }
  }
  return [...hosts]
}
