import { conflict } from '#shared/errors'
import { settingsBeside } from '../../terminals/hook-installer'
import { findItem } from '../lookup'
import type { Modules } from '../modules'
import type { Handlers } from '../router'

export function terminalHandlers(modules: Modules): Handlers<'terminals'> {
  const { store, archive, hookInstaller, terminalPrompts } = modules

  function fileAsShown(claudeFolder: string, shown: string | undefined): string {
    const file = settingsBeside(claudeFolder)
    if (shown !== undefined && shown !== file) throw conflict('connect.otherFile', { file })
    return file
  }

  return {
    'terminals.preview': async ({ env }) =>
      hookInstaller.preview(settingsBeside(await archive.findClaudeFolder(env))),
    'terminals.connect': async ({ env, shown }) => {
      const folder = await archive.findClaudeFolder(env)
      const status = await hookInstaller.connect(fileAsShown(folder, shown))
      archive.watcher.set(folder)
      return status
    },
    'terminals.disconnect': async ({ env, shown }) => {
      const status = await hookInstaller.disconnect(fileAsShown(await archive.findClaudeFolder(env), shown))
      terminalPrompts.handBackAll()
      return status
    },
    'terminals.ask': (asked, { caller }) => terminalPrompts.ask(asked, caller.signal),
    'terminals.handBack': ({ id }, { commit }) =>
      commit(() => {
        const item = findItem(store, id)
        terminalPrompts.handBack(item)
        return store.items.get(item.id)
      }),
  }
}
