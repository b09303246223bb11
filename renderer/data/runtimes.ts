import { useEffect } from 'react'
import { create } from 'zustand'
import { DEFAULT_RUNTIME } from '#shared/capabilities'
import type { SessionId } from '#shared/ids'
import { pathOn } from '#shared/machines'
import type { RuntimeInfo } from '#shared/runtimes'
import type { Session } from '#shared/sessions'
import { useMachine } from '../ui/machine'
import { configChanged, useConfigRevision } from './config'
import { supervisor } from './supervisor'
import { useQuery } from './use-query'

interface Runtimes {
  /** Each machine's last answer, so that a form opens with its fields in place. */
  known: ReadonlyMap<string | null, RuntimeInfo[]>
  /** An install goes on when its button has left the page. */
  installing: readonly string[]
  saving?: Promise<unknown>
  /** The runtime that the user chose to take each imported session further. */
  takeovers: Partial<Record<SessionId, string>>
}

const useStore = create<Runtimes>(() => ({ known: new Map(), installing: [], takeovers: {} }))

function remember(machine: string | null, runtimes: RuntimeInfo[]): void {
  useStore.setState(({ known }) => ({ known: new Map(known).set(machine, runtimes) }))
}

/** Every runtime, without versions. It is asked again whenever the user may have installed one. */
export function useRuntimes(): RuntimeInfo[] | undefined {
  const { fault } = useListing({ versions: false })
  const machine = useMachine()
  return useStore(({ known }) => known.get(machine)) ?? (fault ? [] : undefined)
}

/** With versions, the login shell is read afresh, so what that finds is passed on to every list. */
export function useListing(params: { versions: boolean }): { result?: RuntimeInfo[]; fault?: string } {
  const listing = useQuery('runtimes.list', params, useConfigRevision())
  const { result } = listing
  const machine = useMachine()
  useEffect(() => {
    if (result) remember(machine, result)
  }, [machine, result])
  return listing
}

export function outsideAgents(runtimes: readonly RuntimeInfo[]): RuntimeInfo[] {
  return runtimes.filter(({ name }) => name !== DEFAULT_RUNTIME)
}

/** The user has it, though it may still need its adapter. */
export function isInstalled({ available, lacks }: RuntimeInfo): boolean {
  return available || lacks === 'adapter'
}

interface Takeover {
  runtime: RuntimeInfo | undefined
  choices: RuntimeInfo[]
  choose: (name: string) => void
}

/** What Continue and Retry run an imported session on. Its origin comes before any other outside agent. */
export function useTakeover({ id, source }: Session): Takeover {
  const choices = useRuntimes()?.filter((each) => isInstalled(each) || each.name === DEFAULT_RUNTIME) ?? []
  const chosen = useStore(({ takeovers }) => takeovers[id])
  const named = (name?: string): RuntimeInfo | undefined => choices.find((each) => each.name === name)
  const [origin, own] = [named(source), named(DEFAULT_RUNTIME)]
  return {
    runtime:
      named(chosen) ??
      [origin, own].find((each) => each?.available) ??
      origin ??
      choices.find(isInstalled) ??
      own,
    choices,
    choose: (name) => useStore.setState(({ takeovers }) => ({ takeovers: { ...takeovers, [id]: name } })),
  }
}

export function chosenTakeover(id: SessionId): string | undefined {
  return useStore.getState().takeovers[id]
}

export function useIsInstalling(name: string): boolean {
  const key = pathOn(useMachine(), name)
  return useStore(({ installing }) => installing.includes(key))
}

export async function installAdapter(machine: string | null, name: string): Promise<void> {
  const key = pathOn(machine, name)
  useStore.setState(({ installing }) => ({ installing: [...installing, key] }))
  try {
    const installed = await supervisor.call('runtimes.install', { name, machine })
    const known = useStore.getState().known.get(machine) ?? []
    remember(
      machine,
      known.map((each) => (each.name === name ? installed : each)),
    )
    configChanged()
  } finally {
    useStore.setState(({ installing }) => ({ installing: installing.filter((each) => each !== key) }))
  }
}

/** Whether the agent gets the key that the user's shell exports. An empty value in the settings keeps it back. */
export async function passShellKey(
  machine: string | null,
  { name, shellKey }: RuntimeInfo,
  isPassed: boolean,
): Promise<void> {
  const env = Object.fromEntries(
    shellKey?.variables.map((variable) => [variable, isPassed ? null : '']) ?? [],
  )
  const saved = supervisor.call('settings.update', { patch: { runtimes: { [name]: { env } } }, machine })
  useStore.setState({ saving: saved })
  await saved
  configChanged()
}

/** A session that is started right after the box was cleared must not get the key. It rejects if the save failed. */
export async function untilKeyChoiceSaved(): Promise<void> {
  const { saving } = useStore.getState()
  useStore.setState({ saving: undefined })
  await saving
}
