import { invalid } from '#shared/errors'
import { type Value } from '#shared/language/coded'
import { oneLine } from '#shared/text'
import type { Hooks } from './hooks'

const TIMEOUT_SECONDS = 60

/** A command that a definition gives as the value of an option. */
interface Callback {
  command: string
  /** The option that holds it, such as `inputFilter`. */
  option: string
  /** Where the option is defined, for error messages. */
  origin: Value
}

/** Runs a callback like a hook, and gives what it printed: parsed if that is JSON. It throws if it fails. */
export async function runCallback(
  hooks: Hooks,
  { command, option, origin }: Callback,
  payload: object,
): Promise<unknown> {
  const stdin = JSON.stringify({ ...(await hooks.commonInput()), callback: option, ...payload })
  const { outcome, exitCode, stdout, stderr } = await hooks.runCommand({ command }, stdin, TIMEOUT_SECONDS)
  if (exitCode !== 0) {
    const failed = { option, origin, output: ` ${oneLine(stderr, 1000)}`.trimEnd() }
    throw outcome === 'exited'
      ? invalid('callback.exited', { ...failed, status: String(exitCode) })
      : invalid('callback.slow', { ...failed, seconds: TIMEOUT_SECONDS })
  }
  try {
    return JSON.parse(stdout)
  } catch {
    return stdout.trim()
  }
}

/** A callback may print its answer bare, or as the field `key` of an object. */
export function fieldOr(answer: unknown, key: string): unknown {
  return typeof answer === 'object' && answer !== null && key in answer ? Reflect.get(answer, key) : answer
}

/** The value of an option that is a boolean or a callback. */
export async function decideFlag(
  hooks: Hooks,
  value: boolean | string,
  where: Omit<Callback, 'command'>,
  payload: object,
): Promise<boolean> {
  if (typeof value === 'boolean') return value
  const answer = fieldOr(await runCallback(hooks, { ...where, command: value }, payload), where.option)
  if (typeof answer !== 'boolean') throw invalid('callback.notFlag', where)
  return answer
}

/** The text that a callback prints, bare or as the field `key`. Any other JSON is given as JSON text. */
export async function textFrom(
  hooks: Hooks,
  callback: Callback,
  key: string,
  payload: object,
): Promise<string> {
  const answer = fieldOr(await runCallback(hooks, callback, payload), key)
  const text = typeof answer === 'string' ? answer : JSON.stringify(answer)
  if (text.trim() === '')
    throw invalid('callback.silent', { option: callback.option, origin: callback.origin })
  return text
}
