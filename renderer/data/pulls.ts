import { refreshEverywhere } from './machines'
import { useOverview } from './overview/store'
import { supervisor } from './supervisor'

const WHILE_CHECKING_MS = 60_000
const WHILE_OPEN_MS = 300_000

/** Has pull requests looked at when the user comes back, and now and then while an open one is in sight. */
export function followPulls(): void {
  let timer: ReturnType<typeof setTimeout> | undefined
  let pause: number | undefined

  const refresh = (): void => {
    // The supervisor leaves out those that it has just looked at.
    if (!document.hidden) refreshEverywhere('pulls.refresh')
  }
  useOverview.subscribe(({ agents }) => {
    let wanted: number | undefined
    for (const { pull } of agents.values()) {
      if (pull?.state === 'open')
        wanted = pull.checks === 'pending' ? WHILE_CHECKING_MS : (wanted ?? WHILE_OPEN_MS)
    }
    if (wanted === pause) return
    pause = wanted
    clearInterval(timer)
    if (wanted) timer = setInterval(refresh, wanted)
  })
  supervisor.whileConnected(() => {
    refresh()
    addEventListener('focus', refresh)
    return () => removeEventListener('focus', refresh)
  })
}
