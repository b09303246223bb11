import { shell, showOwnSessions } from '../ui/shell'
import { supervisor } from '../data/supervisor'

/** Marks a demo that a tab entered from the user's own page, to which it can go back. */
const ENTERED_FROM_APP = '#from-app'

export async function enterDemo(): Promise<void> {
  const { url } = await supervisor.call('demo.start', {})
  if (shell) await shell.enterDemo(url)
  else location.assign(url + ENTERED_FROM_APP)
}

export async function leaveDemo(): Promise<void> {
  if (shell) await showOwnSessions('leaveDemo')
  else if (location.hash === ENTERED_FROM_APP) history.back()
  else await supervisor.call('shutdown', {})
}
