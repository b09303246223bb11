import { useEffect } from 'react'
import { create } from 'zustand'
import { DEFAULT_RUNTIME } from '#shared/capabilities'
import type { RuntimeInfo } from '#shared/runtimes'
import { configChanged, useConfigRevision } from './config'
import { supervisor } from './supervisor'
import { useQuery } from './use-query'

interface Runtimes {
  /** The last answer, so that a form opens with its fields in place. */
  known?: RuntimeInfo[]
  /** An install goes on when its button has left the page. */
  installing: readonly string[]
  saving?: Promise<unknown>
}

const useStore = create<Runtimes>(() => ({ installing: [] }))

/** Every runtime, without versions. It is asked again whenever the user may have installed one. */
export function useRuntimes(): RuntimeInfo[] | undefined {
  const { result, fault } = useQuery('runtimes.list', { versions: false }, useConfigRevision())
  useEffect(() => {
    if (result) useStore.setState({ known: result })
  }, [result])
  return useStore(({ known }) => known) ?? (fault ? [] : undefined)
}

export function outsideAgents(runtimes: readonly RuntimeInfo[]): RuntimeInfo[] {
  return runtimes.filter(({ name }) => name !== DEFAULT_RUNTIME)
}

/** The user has it, though it may still need its adapter. */
export function isInstalled({ available, lacks }: RuntimeInfo): boolean {
  return available || lacks === 'adapter'
}

export function useIsInstalling(name: string): boolean {
  return useStore(({ installing }) => installing.includes(name))
}

export async function installAdapter(name: string): Promise<void> {
  useStore.setState(({ installing }) => ({ installing: [...installing, name] }))
  try {
    const installed = await supervisor.call('runtimes.install', { name })
    useStore.setState(({ known }) => ({
      known: known?.map((each) => (each.name === name ? installed : each)),
    }))
    configChanged()
  } finally {
    useStore.setState(({ installing }) => ({ installing: installing.filter((each) => each !== name) }))
  }
}

/** Whether the agent gets the key that the user's shell exports. An empty value in the settings keeps it back. */
export async function passShellKey({ name, shellKey }: RuntimeInfo, isPassed: boolean): Promise<void> {
  const env = Object.fromEntries(
    shellKey?.variables.map((variable) => [variable, isPassed ? null : '']) ?? [],
  )
  const saved = supervisor.call('settings.update', { patch: { runtimes: { [name]: { env } } } })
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
