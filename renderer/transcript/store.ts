import { create } from 'zustand'
import { messageOf } from '#shared/errors'
import type { AgentId } from '#shared/ids'
import { isDisconnection } from '../connection/connection'
import { supervisor } from '../connection/supervisor'
import { sessionOf } from '../overview/queries'
import { useOverview } from '../overview/store'
import {
  fromPage,
  withDelta,
  withEarlier,
  withItems,
  withNewer,
  withRun,
  type Transcript,
} from './transcript'

const PAGE = 200

interface ShownTranscript {
  agentId: AgentId | null
  /** Null until its first page arrives. */
  transcript: Transcript | null
  fault: string | null
}

const useShown = create<ShownTranscript>(() => ({ agentId: null, transcript: null, fault: null }))

/** Undefined unless that agent's transcript is loaded, so one never shows under another's name. */
export function useTranscript<T>(agentId: AgentId, select: (transcript: Transcript) => T): T | undefined {
  return useShown((shown) =>
    shown.agentId === agentId && shown.transcript ? select(shown.transcript) : undefined,
  )
}

export function useTranscriptFault(): string | null {
  return useShown((shown) => shown.fault)
}

function update(agentId: AgentId, change: (transcript: Transcript) => Transcript): void {
  const { agentId: shownId, transcript } = useShown.getState()
  if (shownId === agentId && transcript) useShown.setState({ transcript: change(transcript) })
}

/** Loads an agent's transcript and keeps it current. Returns the function that lets go of it. */
export function followTranscript(id: AgentId): () => void {
  useShown.setState({ agentId: id, transcript: null, fault: null })

  return supervisor.whileConnected((client) => {
    let isFollowing = true
    const subscribe = async (): Promise<void> => {
      try {
        const page = await client.call('transcript.subscribe', { id })
        if (isFollowing)
          useShown.setState(({ transcript }) => ({ transcript: fromPage(page, transcript), fault: null }))
      } catch (error) {
        if (isFollowing && !isDisconnection(error)) useShown.setState({ fault: messageOf(error) })
      }
    }

    const listeners = [
      client.on('entries', ({ agentId, entries, queued }) => {
        update(agentId, (transcript) => {
          const next = withNewer(transcript, entries, queued)
          if (!next) void subscribe()
          return next ?? transcript
        })
      }),
      client.on('delta', ({ agentId, delta }) => {
        update(agentId, (transcript) => withDelta(transcript, delta))
      }),
      client.on('change', ({ items, archived }) => {
        // A change only names an archived session, and says nothing of its items.
        const session = sessionOf(useOverview.getState(), id)
        if (session && archived?.includes(session.id)) void subscribe()
        update(id, (transcript) =>
          withItems(
            transcript,
            items.filter(({ agentId }) => agentId === id),
          ),
        )
      }),
    ]
    void subscribe()

    return () => {
      isFollowing = false
      for (const stop of listeners) stop()
      // If the socket is gone, so is the subscription.
      client.call('transcript.unsubscribe', { id }).catch(() => undefined)
    }
  })
}

export async function loadEarlier(id: AgentId): Promise<void> {
  const before = useShown.getState().transcript?.entries[0]?.seq
  const { entries } = await supervisor.call('transcript.read', { id, before })
  update(id, (transcript) => withEarlier(transcript, entries))
}

export async function loadLater(id: AgentId): Promise<void> {
  const last = useShown.getState().transcript?.entries.at(-1)?.seq ?? 0
  const { entries } = await supervisor.call('transcript.read', { id, before: last + PAGE + 1, limit: PAGE })
  update(id, (transcript) => withRun(transcript, entries))
}

export async function loadNewest(id: AgentId): Promise<void> {
  const { entries } = await supervisor.call('transcript.read', { id })
  update(id, (transcript) => withRun(transcript, entries))
}

/** Loads the page around an entry, and nothing between it and the end. Returns the function that cancels. */
export function loadAround(id: AgentId, seq: number): () => void {
  let isWanted = true
  supervisor.call('transcript.read', { id, before: seq + PAGE / 4, limit: PAGE / 2 }).then(
    ({ entries }) => {
      if (isWanted) update(id, (transcript) => withRun(transcript, entries))
    },
    (error: unknown) => {
      if (isWanted) useShown.setState({ transcript: null, fault: messageOf(error) })
    },
  )
  return () => {
    isWanted = false
  }
}
