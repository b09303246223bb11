import { spawn } from 'node:child_process'
import { delimiter, dirname, join } from 'node:path'
import { ROOT } from './paths.mjs'

/** A failure whose message says all that the user needs. */
export class SetupError extends Error {}

/**
 * Standard output belongs to the command, whose caller may be parsing it.
 * @param {string} message
 * @returns {void}
 */
export function say(message) {
  console.error(message)
}

/**
 * Runs a program in the project's folder, with this Node and the project's tools first on its PATH.
 * @param {string} program
 * @param {string[]} args
 * @param {{ env?: NodeJS.ProcessEnv, stdio?: import('node:child_process').StdioOptions }} [options]
 * @returns {Promise<{ ok: boolean, output: string }>} `output` is what it wrote to any pipe in `stdio`.
 */
export function run(program, args, { env, stdio = 'inherit' } = {}) {
  const PATH = [dirname(process.execPath), join(ROOT, 'node_modules/.bin'), process.env.PATH].join(delimiter)
  // On Windows npm and the project's tools are batch files, and Node quotes nothing for a shell.
  const shell = process.platform === 'win32' && !program.endsWith('.exe')
  const line = [program, ...args.map((arg) => `"${arg}"`)].join(' ')
  const child = spawn(shell ? line : program, shell ? [] : args, {
    cwd: ROOT,
    env: { ...process.env, PATH, ...env },
    stdio,
    shell,
  })
  let output = ''
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text) => (output += String(text)))
  }
  return new Promise((resolve) => {
    child.once('error', ({ message }) => {
      say(`Could not run ${program}: ${message}`)
    })
    child.once('close', (code) => {
      resolve({ ok: code === 0, output })
    })
  })
}

/**
 * Runs a program beside others. Its output is shown in one piece when it ends, so that theirs do not mix.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {Promise<boolean>} Whether it succeeded.
 */
export async function runBuffered(program, args, env) {
  const { ok, output } = await run(program, args, { env, stdio: ['ignore', 'pipe', 'pipe'] })
  say(`\n> ${[program, ...args].join(' ')}\n${output.trimEnd()}`)
  return ok
}

/**
 * Runs a step of the set-up, and shows its output only if it fails.
 * @param {string} step
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {Promise<void>}
 */
export async function runQuietly(step, program, args, env) {
  const { ok, output } = await run(program, args, { env, stdio: ['ignore', 'pipe', 'pipe'] })
  if (!ok) throw new SetupError(`${step} failed.\n${output.trim()}`)
}
