import { create } from 'zustand'
import { Client } from '#shared/client'
import { messageOf } from '#shared/errors'
import { Connection, type Phase } from './connection'
import { shell } from './shell'

interface ConnectionState {
  phase: Phase
  /** Why the supervisor could not be started or followed. */
  fault: string | null
}

export const useConnection = create<ConnectionState>(() => ({ phase: 'connecting', fault: null }))

export const supervisor = new Connection({
  connect: () => Client.connect(location.href),
  onPhase: (phase) => {
    useConnection.setState(phase === 'connected' ? { phase, fault: null } : { phase })
  },
  revive: async () => shell?.startSupervisor().catch(reportFault),
})

export function reportFault(error: unknown): void {
  useConnection.setState({ fault: messageOf(error) })
}
