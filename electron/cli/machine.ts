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
export function pathThere(typed: string, on = machine ?? null): string {
  return on === null ? resolve(typed) : typed
}

export function currentFolder(): string {
  if (machine === undefined) return process.cwd()
  throw refusal('invalid', `Name the folder on ${machine}, such as "~/code/app" with the quotes.`)
}

/** Turns the commands that a text suggests to the machine that it is about. Those with an id need no help. */
export function aimed(text: string, on = machine ?? null): string {
  return on === null
    ? text
    : text.replace(/\btreeline (trust|runtimes|agents|watch|connect)\b/g, `$& --on ${on}`)
}

/** To follow the name of something that may be on another machine. */
export function onMachine(name: string | null): string {
  return name ? ` on ${name}` : ''
}

/** The shell whose variables a session gets. */
export function shellOn(name = machine ?? null): string {
  return name === null ? 'this shell' : `${name}'s login shell`
}
