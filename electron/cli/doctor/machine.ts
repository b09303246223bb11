import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, rmdir, statfs } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { messageOf } from '#shared/errors'
import { oneLine } from '#shared/text'
import { dataFolderOf } from '../../client/data-folder'
import { gitBash } from '../../platform/processes/git-bash'
import { findWindowProgram } from '../ui'
import { ok, problem, warning, type Finding } from './finding'

const LOW_SPACE_BYTES = 500e6

/** What can be checked without a supervisor. */
export function checkMachine(): Promise<Finding[]> {
  return Promise.all([
    // The launcher has already refused, or replaced, one that is too old.
    Promise.resolve(ok('node', `${process.versions.node} at ${process.execPath}`)),
    checkProgram('git', 'Install git. Worktrees and the Changes tab need it.'),
    checkProgram(
      'bash',
      "Install bash, on Windows with Git for Windows. Agents' commands and hooks need it.",
    ),
    Promise.resolve(checkElectron()),
    checkDataFolder(),
  ])
}

async function checkProgram(name: string, remedy: string): Promise<Finding> {
  try {
    const program = name === 'bash' && process.platform === 'win32' ? gitBash(process.env, existsSync) : name
    const { stdout } = await promisify(execFile)(program, ['--version'], { timeout: 10_000 })
    return ok(name, oneLine(stdout.split('\n')[0] ?? '', 100))
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT'
    return problem(name, isMissing ? 'It is not on PATH.' : oneLine(messageOf(error), 200), remedy)
  }
}

function checkElectron(): Finding {
  const electron = findWindowProgram({ download: false })
  if ('path' in electron) return ok('electron', electron.path)
  return warning(
    'electron',
    `${electron.missing}.`,
    'With a display, treeline downloads it when first opened, or takes ELECTRON_EXEC_PATH. Without one, use treeline --browser.',
  )
}

async function checkDataFolder(): Promise<Finding> {
  const { root } = dataFolderOf(process.env)
  try {
    await mkdir(root, { recursive: true, mode: 0o700 })
    await rmdir(await mkdtemp(join(root, 'doctor-')))
    const { bavail, bsize } = await statfs(root)
    const detail = `${root}, ${((bavail * bsize) / 1e9).toFixed(1)} GB free`
    return bavail * bsize < LOW_SPACE_BYTES
      ? warning('data-folder', detail, 'Free some space. Agents stand still while the disk is full.')
      : ok('data-folder', detail)
  } catch (error) {
    const remedy = 'Make it a folder that you can write to, or set TREELINE_HOME to one.'
    return problem('data-folder', `${root} cannot be written to (${messageOf(error)}).`, remedy)
  }
}
