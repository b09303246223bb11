import { z } from 'zod'
import type { Build } from './builds'
import type { Coded } from './language/coded'
import type { Spending } from './usage'
import { because } from './validation'

export const DEFAULT_COMMAND = 'treeline'

/** What `treeline stdio` prints before its first frame, since a shell's profile may print anything before it. */
export const GREETINGS = { ready: 'treeline ready', stopped: 'treeline stopped' }

/** A user or a host. ssh puts both into a ProxyCommand, so neither may hold what a shell or an option parser reads. */
const PART = String.raw`[\p{L}\p{N}_\[][\p{L}\p{N}_.+:%\[\]-]*`
const DESTINATION = new RegExp(`^(ssh://)?(${PART}@)*${PART}$`, 'u')

export function isDestination(text: string): boolean {
  return text.length <= 255 && DESTINATION.test(text)
}

export const machineAddressSchema = z.object({
  name: z
    .string()
    .trim()
    .normalize()
    .refine((name) => /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]{0,39}$/u.test(name), because('machine.badName')),
  destination: z.string().trim().refine(isDestination, because('machine.badDestination')),
  /** Starts Treeline there. It is the user's own shell command. */
  command: z
    .string()
    .trim()
    .refine((command) => /^\P{Cc}{1,2000}$/u.test(command), because('machine.badCommand'))
    .default(DEFAULT_COMMAND),
})
export type MachineAddress = z.infer<typeof machineAddressSchema>

export type MachineState =
  | 'connecting'
  | 'connected'
  | 'offline'
  /** The host key or the login needs the user. */
  | 'refused'
  /** Treeline is not there, or is too old. Installing this build mends both. */
  | 'missing'
  | 'outdated'
  /** Its supervisor was told to shut down, and is not started again unasked. */
  | 'stopped'

export interface Machine extends MachineAddress {
  state: MachineState
  /** Why it is not connected. */
  why: Coded | null
  /** `why` in English. */
  detail: string | null
  isInstalling: boolean
  /** When it last answered, unless it is connected. */
  lastSeenAt: number | null
  /** These are as it last gave them, and null until it has. */
  build: Build | null
  home: string | null
  spending: Spending | null
}

export function needsInstall({ state }: Machine): boolean {
  return state === 'missing' || state === 'outdated'
}

/** A path as scp writes it, so that the same folder on two machines counts as two. */
export function pathOn(machine: string | null, path: string): string {
  return machine === null ? path : `${machine}:${path}`
}
