import { create } from 'zustand'
import type { Build } from '#shared/builds'
import { Client } from '#shared/client'
import type { Status } from '#shared/protocol'
import { sayError } from '../ui/language'
import { showOwnSessions } from '../ui/shell'
import { Connection, type Phase } from './connection'

interface ConnectionState {
  phase: Phase
  /** How often the page has connected. Queries run again when it grows. */
  connections: number
  /** Why the supervisor could not be started or followed. */
  fault: string | null
  /** The supervisor's build, once it is no longer the one that served this page. */
  otherBuild: Build | null
}

export const useConnection = create<ConnectionState>(() => ({
  phase: 'connecting',
  connections: 0,
  fault: null,
  otherBuild: null,
}))

export const supervisor = new Connection({
  connect: () => Client.connect(location.href),
  onPhase: (phase) => {
    useConnection.setState(({ connections }) =>
      phase === 'connected' ? { phase, fault: null, connections: connections + 1 } : { phase },
    )
  },
  revive: () => showOwnSessions('startSupervisor').catch(reportFault),
})

let ownBuild: Build | undefined
supervisor.whileConnected((client) => {
  const compare = ({ build }: Status): void => {
    ownBuild ??= build
    useConnection.setState({ otherBuild: build.stamp === ownBuild.stamp ? null : build })
  }
  // If the connection is lost, the next one asks again.
  client.call('status', {}).then(compare, () => undefined)
  return () => undefined
})

export function reportFault(error: unknown): void {
  useConnection.setState({ fault: sayError(error) })
}
