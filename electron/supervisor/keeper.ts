import { spawn, type ChildProcess } from 'node:child_process'
import { join } from 'node:path'
import type { DataFolder } from '../local/data-folder'

/** A supervisor that crashes as soon as it is back is left for the next client to start, and to report on. */
const MAX_REVIVALS = 3
const STEADY_AFTER_MS = 60_000

/**
 * Its input is a pipe from the supervisor, which closes however that dies. It then gives a client a second
 * to start the next one, which it knows by the address naming another process, or being gone with the folder.
 */
const SCRIPT = 'read -r _; sleep 1; grep -q "\\"pid\\":$1," "$2" && shift 2 && exec "$@"'

/**
 * Leaves a shell waiting to start this supervisor again, since with no window open nobody else would.
 * `revivals` is how often in a row that has happened. It returns the function that dismisses the shell.
 */
export function startKeeper(folder: DataFolder, revivals: number): () => void {
  // Windows has no such shell, so there it is left to the next client.
  if (process.platform === 'win32') return () => undefined
  const keep = (count: number): ChildProcess => {
    const script = join(import.meta.dirname, 'supervisor.js')
    const command = [process.execPath, ...process.execArgv, script, `--revival=${count}`]
    const args = ['-c', SCRIPT, 'treeline-keeper', String(process.pid), folder.address, ...command]
    const shell = spawn('/bin/sh', args, { detached: true, stdio: ['pipe', 'ignore', 'ignore'] })
    // Without one, the next client starts the supervisor.
    return shell.on('error', () => undefined)
  }
  let keeper = revivals < MAX_REVIVALS ? keep(revivals + 1) : undefined
  const forgive = (): void => {
    keeper?.kill()
    keeper = keep(1)
  }
  const timer = revivals > 0 ? setTimeout(forgive, STEADY_AFTER_MS) : undefined
  return () => {
    clearTimeout(timer)
    keeper?.kill()
  }
}
