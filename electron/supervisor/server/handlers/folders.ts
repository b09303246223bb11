import { isWithin } from '../../../platform/paths'
import { findProject } from '../../../git/project'
import { commitAt, commonFolder } from '../../../git/git'
import { resolveFolder, listFolder } from '../../agents/folders'
import { withoutCredentials } from '../../credentials/environments'
import { openFolder, openRemoteFolder } from '../../settings/open-folder'
import { FileFinder } from '../file-finder'
import type { Handlers } from '../router'
import type { Modules } from '../modules'

export function folderHandlers(modules: Modules): Handlers<'folders' | 'trust'> {
  const { store, settings, configuration, environments } = modules
  const files = new FileFinder()

  return {
    'folders.findFiles': async ({ path, query }) => files.find(await resolveFolder(path), query),
    'folders.list': ({ path }) => listFolder(path),
    'folders.recent': () => store.liveView.projects(),
    'folders.busy': async ({ path }) => isBusy(modules, await resolveFolder(path)),
    'folders.open': async ({ path, target, machine }, { commit }) => {
      const { editorCommand, terminalCommand } = settings.inspect().values
      const chosen = { editor: editorCommand, terminal: terminalCommand, 'file-manager': undefined }[target]
      const env = withoutCredentials(await environments.loginShell())
      if (machine) await openRemoteFolder(modules.machines.named(machine).address, path, target, chosen, env)
      else await openFolder(await resolveFolder(path), target, chosen, env)
      return commit(() => null)
    },
    'folders.trust': async ({ path, trusted, shown }, { commit }) => {
      const { trustFolder: folder } = await findProject(await resolveFolder(path))
      if (trusted) await configuration.requireAsShown(path, shown)
      const result = commit(() => {
        store.trust.set(folder, trusted)
        // A folder above it may still be trusted.
        return { folder, trusted: store.trust.folders().some((each) => isWithin(folder, each)) }
      })
      await configuration.reloadSessions()
      return result
    },
    'trust.list': () => store.trust.folders().sort(),
    'trust.review': ({ path }) => configuration.reviewTrust(path),
    'trust.revoke': async ({ path }, { commit }) => {
      commit(() => {
        store.trust.set(path, false)
        return null
      })
      await configuration.reloadSessions()
      return null
    },
  }
}

async function isBusy({ store, environments, worktrees }: Modules, folder: string): Promise<boolean> {
  const git = worktrees.gitIn(folder, withoutCredentials(environments.own))
  if (!(await commitAt(git, 'HEAD').catch(() => undefined))) return false
  const repository = await commonFolder(git)
  // A worktree may not be on disk yet.
  const folders = store.agents.active().map(({ cwd, worktree }) => worktree?.mainCheckout ?? cwd)
  for (const cwd of new Set(folders)) {
    if ((await commonFolder(git.with({ cwd })).catch(() => undefined)) === repository) return true
  }
  return false
}
