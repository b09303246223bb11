import { isOffline } from '#shared/errors'
import type { AgentId } from '#shared/ids'
import type { Machine } from '#shared/machines'
import { sayError, t } from '../ui/language'
import { useMachine } from '../ui/machine'
import type { IndexedOverview } from './overview/overview'
import { connectedMachines, machineOf } from './overview/queries'
import { useOverview } from './overview/store'
import { supervisor } from './supervisor'

export function useMachines(): Machine[] {
  return useOverview(({ app }) => app.machines)
}

function machineNamed({ app }: IndexedOverview, name: string | null): Machine | undefined {
  return app.machines.find((machine) => machine.name === name)
}

export function useHome(): string {
  const name = useMachine()
  return useOverview((overview) => (name === null ? overview.app : machineNamed(overview, name))?.home ?? '')
}

/** The machine that this part of the window is about, while it is not connected. */
export function useAbsentMachine(): Machine | undefined {
  const name = useMachine()
  return useOverview((overview) => {
    const machine = machineNamed(overview, name)
    return machine?.state === 'connected' ? undefined : machine
  })
}

/** A revision that changes when that machine comes or goes. Outside any one machine's part, it follows them all. */
export function useLinkRevision(): string {
  const name = useMachine()
  return useOverview((overview) =>
    connectedMachines(overview)
      .filter((each) => name === null || each === name)
      .join(),
  )
}

/** Why something could not be loaded. */
export function sayQueryFault(error: unknown): string {
  return isOffline(error) ? t('Its machine is not connected. This loads when it is back.') : sayError(error)
}

/** For a request whose ids must all be one machine's. One that fails keeps no other from being sent. */
export async function perMachine(
  ids: readonly AgentId[],
  send: (ids: AgentId[], machine: string | null) => Promise<unknown>,
): Promise<void> {
  const machines = ids.map((id) => machineOf(useOverview.getState(), id))
  const requests = [...new Set(machines)].map((machine) =>
    send(
      ids.filter((_, index) => machines[index] === machine),
      machine,
    ),
  )
  await Promise.allSettled(requests)
  await Promise.all(requests)
}

/** Each supervisor logs its own failure. */
export function refreshEverywhere(method: 'pulls.refresh' | 'conflicts.refresh'): void {
  for (const machine of [null, ...connectedMachines(useOverview.getState())])
    supervisor.call(method, { machine }).catch(() => undefined)
}
