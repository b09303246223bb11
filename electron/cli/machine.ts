// `--on NAME`, which turns a whole command to another machine.
import { resolve } from 'node:path'
import { refusal } from './output'

/** These are about this computer's own supervisor or desktop. */
const HERE_ONLY = ['open', 'status', 'shutdown', 'doctor', 'machines', 'stdio']

let machine: string | undefined

export function switchToMachine(name: string): void {
  machine = name
}

export function chosenMachine(): string | undefined {
  return machine
}

export function refuseHereOnly(command: string): void {
  if (machine !== undefined && HERE_ONLY.includes(command))
    throw refusal('invalid', `"${command}" does not take --on. Run it on that machine, through ssh.`)
}

/** On another machine, a relative path and ~ start from the home folder there. */
export function pathThere(typed: string): string {
  return machine === undefined ? resolve(typed) : typed
}

export function currentFolder(): string {
  if (machine === undefined) return process.cwd()
  throw refusal('invalid', `Name the folder on ${machine}, such as "~/code/app" with the quotes.`)
}

/** For a command that the user is told to run next. */
export function onFlag(): string {
  return machine === undefined ? '' : ` --on ${machine}`
}
