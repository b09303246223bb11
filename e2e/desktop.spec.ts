import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { mkdir, symlink } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, type ElectronApplication } from '@playwright/test'
import type { TestSandbox } from '#testing/sandbox'
import { call } from '../electron/demo/script'
import { ELECTRON, test } from './electron-fixture'
import { FOREVER, gate } from './fixture'
import { startDunst, startTray, watchBadge } from './linux-desktop'
import { button, card, row } from './window'

test.skip(!ELECTRON && !process.env.CI, 'There is no Electron: set ELECTRON_EXEC_PATH.')

const MENU_ENTRY = '.local/share/applications/app.treeline.Treeline.desktop'

/** Electron's message boxes cannot be reached from a test, so this takes their place. */
async function watchDialogs(app: ElectronApplication) {
  await app.evaluate(({ dialog }) => {
    const shown: object[] = ((globalThis as any).shown = [])
    dialog.showMessageBox = ((_window: unknown, options: object) =>
      new Promise((answer) => shown.push({ ...options, answer }))) as any
  })
  return {
    messages: () => app.evaluate<string[]>('shown.map(({ message }) => message)'),
    answer: (label: string) =>
      app.evaluate(`shown.at(-1).answer({ response: shown.at(-1).buttons.indexOf('${label}') })`),
  }
}

function isVisible(app: ElectronApplication): Promise<boolean> {
  return app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]!.isVisible())
}

function closeWindow(app: ElectronApplication): Promise<void> {
  return app.evaluate(
    ({ BrowserWindow }) => void setImmediate(() => BrowserWindow.getAllWindows()[0]!.close()),
  )
}

async function states(sandbox: TestSandbox): Promise<string[]> {
  return JSON.parse((await sandbox.cli(['ls', '--json'])).stdout).map(({ state }: any) => state)
}

test('a closed window goes on watching, in a real tray, dock and notification server', async ({
  bus,
  startDesktop,
}) => {
  const [tray, dunst, badge] = await Promise.all([startTray(bus), startDunst(bus), watchBadge(bus)])
  const [first, second] = [gate(), gate()]
  const { sandbox, open } = await startDesktop({
    scenes: {
      Plant: [{ ...call('Bash', { command: 'touch a_b && touch "<b>c</b>"' }), hold: first.hold }],
      Water: [{ ...call('Bash', { command: 'touch d' }), hold: second.hold }],
    },
  })
  await mkdir(join(sandbox.home, '.local/share'), { recursive: true })
  await symlink(sandbox.dataFolder, join(sandbox.home, '.local/share/treeline'))
  const { app, page } = await open({ ...bus.env, ...badge.env, TREELINE_HOME: '' })
  await button(page, 'Archive').click()
  await sandbox.cli(['run', '--bg', 'Plant <i>trees</i>'])
  await sandbox.cli(['run', '--bg', 'Water them'])
  await expect.poll(tray.labels).toContain('2 sessions running')
  await closeWindow(app)
  await expect.poll(() => isVisible(app)).toBe(false)

  first.release()
  await expect.poll(dunst.titles).toEqual(['Treeline is still watching your sessions', 'Plant <i>trees</i>'])
  await expect.poll(badge.latest).toEqual({ app: 'application://app.treeline.Treeline.desktop', count: 1 })
  await bus.run`desktop-file-validate ${join(sandbox.home, MENU_ENTRY)}`
  // In this protocol, a single underscore would mark the item's key.
  expect(await tray.labels()).toEqual([
    'Show Treeline',
    '1 waiting for you',
    'Asks to run touch a__b && touch "<b>c</b>" · Plant <i>trees</i>',
    '2 sessions running',
    'Pause All',
    'Quit Treeline',
  ])
  await dunst.click()
  await expect.poll(() => isVisible(app)).toBe(true)
  await expect(card(page, 'Asks to run a command')).toContainText('touch a_b')
  await bus.run`dunstctl close-all`
  expect((await dunst.drawn())[0]).toBe(
    'Plant &lt;i&gt;trees&lt;/i&gt;\nAsks to run touch a_b ＆＆ touch "‹b›c‹/b›"',
  )

  // When a notification fails, the window itself comes back.
  await dunst.stop()
  await closeWindow(app)
  await expect.poll(() => isVisible(app)).toBe(false)
  second.release()
  await expect.poll(() => isVisible(app)).toBe(true)

  await expect.poll(tray.labels).toContain('2 waiting for you')
  await tray.click('Pause All')
  await expect.poll(tray.labels).toContain('Resume All')
  await tray.click('2 waiting for you')
  await expect(page.getByText('2 waiting, oldest first')).toBeVisible()
  await expect(page.evaluate('treelineShell.showStatus({ waiting: -1 })')).rejects.toThrow('waiting')
  await expect(page.evaluate("treelineShell.notify('hello')")).rejects.toThrow('expected object')
})

test('quit says that sessions go on and can stop them, and a signal is never asked', async ({
  bus,
  startDesktop,
}) => {
  const tray = await startTray(bus)
  const { sandbox, open } = await startDesktop({ scenes: { Slow: [{ hold: FOREVER }] } })
  async function openAndQuit(running: string) {
    const { app, page } = await open(bus.env)
    const dialogs = await watchDialogs(app)
    await sandbox.cli(['run', '--bg', 'Slow work'])
    await expect(row(page, 'Slow work').first()).toBeVisible()
    await expect.poll(tray.labels).toContain(running)
    await tray.click('Quit Treeline')
    await expect.poll(dialogs.messages).toHaveLength(1)
    return { ...dialogs, process: app.process(), exited: once(app.process(), 'exit') }
  }

  const first = await openAndQuit('1 session running')
  await first.answer('Cancel')
  await tray.click('Quit Treeline')
  await expect.poll(first.messages).toEqual(Array(2).fill('1 session will go on after you quit'))
  first.process.kill('SIGTERM')
  await first.exited
  expect(await states(sandbox)).toEqual(['working'])

  const second = await openAndQuit('2 sessions running')
  await second.answer('Stop Sessions and Quit')
  await second.exited
  expect(await states(sandbox)).toEqual(['stopped', 'stopped'])
  // These windows were on another data folder than the one that the entry would open.
  expect(existsSync(join(sandbox.home, MENU_ENTRY))).toBe(false)
})

test('the menu is in the page’s language, and closing an idle window quits', async ({ startDesktop }) => {
  const app = await (await startDesktop()).launch({ LANGUAGE: 'ko_KR', LANG: 'ko_KR.UTF-8' })
  const page = await app.firstWindow()
  await expect(page.getByRole('main')).toBeVisible()
  const labels = await app.evaluate(({ Menu }) =>
    Menu.getApplicationMenu()!.items.flatMap(({ label, submenu }) => [
      label,
      ...submenu!.items.map((item) => item.label),
    ]),
  )
  expect(labels).toEqual(expect.arrayContaining(['사용량', '정의', '설정', '키보드 단축키']))
  expect(labels.filter((label) => label && !/\p{Script=Hangul}/u.test(label))).toEqual([])
  const choose = (id: string) =>
    app.evaluate(({ Menu }, id) => Menu.getApplicationMenu()!.getMenuItemById(id)!.click(), id)
  await choose('show-usage')
  await expect(page.getByRole('heading', { name: '사용량', exact: true })).toBeVisible()
  await choose('show-definitions')
  await expect(page.getByRole('complementary', { name: '정의' })).toContainText('Explore')
  await choose('show-settings')
  await expect(page.getByLabel('테마')).toBeVisible()
  await choose('show-inbox')
  await expect(page.getByText('확인할 일이 없습니다')).toBeVisible()

  await page.evaluate(`localStorage.preferences = '{"state": {"language": "en"}, "version": 0}'`)
  await page.reload()
  await expect
    .poll(() => app.evaluate(({ Menu }) => Menu.getApplicationMenu()!.getMenuItemById('quit')!.label))
    .toBe('Quit Treeline')

  test.skip(process.platform === 'darwin', 'There an app outlives its window.')
  const paletteKey = () =>
    app.evaluate(({ Menu }) => Menu.getApplicationMenu()!.getMenuItemById('show-palette')!.accelerator)
  expect(await paletteKey()).toBe('CmdOrCtrl+K')
  // Poses as macOS, whose menu would act on that key although it is the page's, while a menu is written.
  await app.evaluate(({ Menu }) => {
    const [{ buildFromTemplate }, { platform }] = [Menu, process]
    Object.defineProperty(process, 'platform', { value: 'darwin' })
    Menu.buildFromTemplate = (template) => {
      if (template[0]?.label === 'Treeline') Object.defineProperty(process, 'platform', { value: platform })
      return buildFromTemplate(template)
    }
  })
  await page.evaluate("treelineShell.setLanguage('en')")
  expect(await paletteKey()).toBeFalsy()

  const exited = once(app.process(), 'exit')
  await closeWindow(app)
  await exited
})
