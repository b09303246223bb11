import { expect } from '@playwright/test'
import type { SessionBus } from '#testing/session-bus'

const WATCHER = 'org.kde.StatusNotifierWatcher'
const ITEM = 'org.kde.StatusNotifierItem'

/** A real tray. Its menu is read and clicked over the bus, as the tray itself does it. */
export async function startTray(bus: SessionBus) {
  await bus.serve(WATCHER, ['gtk-sni-tray-standalone', '--watcher'])
  const watcher = (name: string) => bus.ask('get-property', WATCHER, '/StatusNotifierWatcher', WATCHER, name)
  await expect.poll(() => watcher('IsStatusNotifierHostRegistered')).toBe(true)

  async function menu() {
    const [registered] = await watcher('RegisteredStatusNotifierItems')
    if (!registered) return { at: [], items: [] }
    const [, owner, path] = /^([^/]+)(.*)/.exec(registered)!
    const at = [owner, await bus.ask('get-property', owner, path || '/StatusNotifierItem', ITEM, 'Menu')]
    at.push('com.canonical.dbusmenu')
    const [, [, , children]] = await bus.ask('call', ...at, 'GetLayout', 'iias', '0', '-1', '0')
    return { at, items: children.map(({ data: [id, { label }] }) => ({ id, label: label?.data })) }
  }

  return {
    labels: async (): Promise<string[]> => (await menu()).items.flatMap(({ label }) => label ?? []),
    async click(label: string) {
      const { at, items } = await menu()
      const { id } = items.find((item) => item.label === label)
      await bus.ask('call', ...at, 'Event', 'isvu', `${id}`, 'clicked', 'i', '0', '0')
    },
  }
}

/** A real notification server, which reads markup. */
export async function startDunst(bus: SessionBus) {
  const sent = await bus.overhear('Notify')
  const settings = '[global]\nmarkup = full\nformat = "%s\\n%b"\n[urgency_normal]\ntimeout = 0\n'
  const server = await bus.serve('org.freedesktop.Notifications', ['dunst', '-config', '-'], settings)
  return {
    titles: () => sent.map(([, , , title]) => title),
    click: () => bus.run`dunstctl action`,
    /** The markup that it drew for each notification that has gone, newest first. */
    async drawn(): Promise<string[]> {
      const [history] = JSON.parse((await bus.run`dunstctl history`).stdout).data
      return history.map(({ message }) => message.data)
    },
    stop: server.stop,
  }
}

/** What a dock would show. Electron 25 tells only a desktop that calls itself Unity. */
export async function watchBadge(bus: SessionBus) {
  await bus.serve('com.canonical.Unity', ['dbus-test-tool', 'black-hole', '--name=com.canonical.Unity'])
  const updates = await bus.overhear('Update')
  return {
    env: { XDG_CURRENT_DESKTOP: 'Unity' },
    latest: () => updates.map(([app, { count }]) => ({ app, count: count?.data })).at(-1),
  }
}
