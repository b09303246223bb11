import { spawnSync } from 'node:child_process'

/** The models to try, in order. Naming one twice retries it. */
const ATTEMPTS = ['opus', 'opus', 'sonnet']

/**
 * @param {string} model
 * @returns {{ status: number, state?: string, result?: string | null }} No state if no session started.
 */
function run(model) {
  const { error, status, stdout } = spawnSync(
    'treeline',
    ['run', '--json', '--model', model, ...process.argv.slice(2)],
    {
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'inherit'],
      maxBuffer: Infinity,
    },
  )
  if (error) throw error
  const { state, result } = JSON.parse(stdout || '{}')
  return { status: status ?? 1, state, result }
}

for (const model of ATTEMPTS) {
  console.error(`Trying ${model}.`)
  const { status, state, result } = run(model)
  process.exitCode = status
  if (state === 'completed') console.log(result)
  // A session that was stopped or needs you, or wrong usage, would fare no better a second time.
  if (state !== 'failed') break
}
