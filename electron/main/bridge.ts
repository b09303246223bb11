import { dialog, type BrowserWindow } from 'electron'
import { z } from 'zod'
import { codedOf } from '#shared/errors'
import type { AgentId } from '#shared/ids'
import type { Coded } from '#shared/language/coded'
import type { ShellRequests } from '../preload/channels'
import type { Desktop } from './desktop'
import { setLanguage, t } from './language'
import { installMenu } from './menu'
import type { Page } from './page'
import { reachSupervisor } from './supervisor'

const text = z.string().max(2000)
const count = z.int().nonnegative()
const destination = z.union([
  z.object({ view: z.enum(['agents', 'inbox']) }),
  z.object({ agentId: text.transform((id) => id as AgentId) }),
])
const noticeSchema = z.object({ title: text, body: text, destination })
const statusSchema = z.object({
  waiting: count,
  oldest: z.array(z.object({ label: text, destination })).max(10),
  running: count,
  paused: z.boolean(),
  demo: z.boolean(),
})

/** The arguments come from the page, so each handler checks its own. */
type Handlers = { [Name in keyof ShellRequests]: (argument: unknown) => Answer<Name> | Awaited<Answer<Name>> }
type Answer<Name extends keyof ShellRequests> = ReturnType<ShellRequests[Name]>

/** Answers the requests of the window's `treelineShell`, and of no other frame or page. */
export function serveBridge(window: BrowserWindow, page: Page, desktop: Desktop): void {
  const showOwnSessions = (): Promise<Coded | null> =>
    reachSupervisor()
      .then((url) => page.show(url))
      .then(() => null, codedOf)
  const handlers: Handlers = {
    async pickFolder(startAt) {
      const { filePaths } = await dialog.showOpenDialog(window, {
        title: t('Choose a folder'),
        properties: ['openDirectory', 'createDirectory'],
        ...(typeof startAt === 'string' && { defaultPath: startAt }),
      })
      return filePaths[0] ?? null
    },
    startSupervisor: showOwnSessions,
    enterDemo: (url) => page.show(String(url)),
    leaveDemo: showOwnSessions,
    setLanguage(language) {
      setLanguage(z.enum(['en', 'ko']).parse(language))
      installMenu(window, desktop)
    },
    showStatus(status) {
      desktop.showStatus(statusSchema.parse(status))
    },
    notify(notice) {
      desktop.notify(noticeSchema.nullable().parse(notice))
    },
    finishQuit: (failure) => desktop.quitting.finish(z.string().nullable().parse(failure)),
  }

  const { ipc } = window.webContents
  for (const [name, handle] of Object.entries(handlers)) {
    ipc.handle(name, ({ senderFrame }, argument: unknown) => {
      if (senderFrame?.parent !== null || !page.owns(senderFrame.url)) {
        throw new Error("Only Treeline's own page may ask for that.")
      }
      return handle(argument)
    })
  }
}
