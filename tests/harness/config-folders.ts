import { mkdir, mkdtemp, realpath, rm, symlink } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import type { Definition } from '#shared/definitions'
import { word } from '#shared/language/coded'
import { BUILT_IN_MODELS } from '#shared/models'
import type { SessionOptions } from '#shared/session-options'
import { summarise } from '../../electron/config/grants'
import { loadProfile } from '../../electron/config/load-profile'
import type { Profile } from '../../electron/config/profile'
import { writeFiles } from '../../electron/demo/sandbox'

interface LoadOptions extends Partial<SessionOptions> {
  /** Relative to the temporary folder. The default trusts `repo`. */
  trust?: string[]
  env?: Record<string, string>
  builtIns?: Definition[]
}

/** Text or bytes are written as they are, and anything else as JSON. */
type Contents = Record<string, string | object>

/** A temporary folder with `home`, `managed` and the repository `repo` in it. */
export interface ConfigFolders {
  at(path: string): string
  write(files: Contents): Promise<void>
  link(path: string, target: string): Promise<void>
  load(options?: LoadOptions): Promise<Profile>
  /** Each as `path:line severity: message`, with the path relative. */
  problemsOf(profile: Profile): string[]
}

export async function configFolders(files: Contents = {}): Promise<ConfigFolders> {
  const top = await realpath(await mkdtemp(join(tmpdir(), 'treeline-config-')))
  onTestFinished(() => rm(top, { recursive: true, force: true }))
  const at = (path: string): string => join(top, path)
  const serialise = (content: string | object): string | Uint8Array =>
    typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content, null, 2)
  const write = (contents: Contents): Promise<void> =>
    writeFiles(
      top,
      Object.fromEntries(Object.entries(contents).map(([path, content]) => [path, serialise(content)])),
    )
  await mkdir(at('repo/.git'), { recursive: true })
  await write(files)

  return {
    at,
    write,
    async link(path, target) {
      await mkdir(dirname(at(path)), { recursive: true })
      await symlink(at(target), at(path))
    },
    load: ({ cwd = 'repo', trust = ['repo'], env, builtIns = [], ...options } = {}) =>
      loadProfile({
        options: { ...options, cwd: at(cwd) },
        env: { HOME: at('home'), TREELINE_MANAGED_DIR: at('managed'), ...env },
        trustedFolders: trust.map(at),
        builtIns,
        models: BUILT_IN_MODELS,
      }).then((profile) => ({
        ...profile,
        awaitingTrust: summarise(profile.withheld).map((phrase) => word(phrase)),
      })),
    problemsOf: ({ problems }) =>
      problems.map(({ path, line, severity, message }) => {
        const place = path.startsWith('--') ? path : relative(top, path)
        return `${place}${line === undefined ? '' : `:${line}`} ${severity}: ${message}`
      }),
  }
}

export async function loadFrom(
  files: Contents,
  options?: LoadOptions,
): Promise<Profile & { said: string[] }> {
  const folders = await configFolders(files)
  const profile = await folders.load(options)
  return { ...profile, said: folders.problemsOf(profile) }
}

export function like(pattern: RegExp): unknown {
  return expect.stringMatching(pattern)
}
