import { flushSync } from 'react-dom'
import { create } from 'zustand'
import { isDisconnection, isOffline } from '#shared/errors'
import type { AgentId } from '#shared/ids'
import type { Entry } from '#shared/transcript'
import { sayError } from '../../../ui/language'
import { sayQueryFault } from '../../../data/machines'
import { sessionOf } from '../../../data/overview/queries'
import { useOverview, whenMachineReturns } from '../../../data/overview/store'
import { supervisor } from '../../../data/supervisor'
import {
  fromPage,
  withDelta,
  withEarlier,
  within,
  withItems,
  withLater,
  withNewer,
  withOnly,
  withOutput,
  type Transcript,
} from './transcript'

/** How many entries a jump loads. */
const PAGE = 80
/** How many entries opening or scrolling loads: few enough to render within a frame. */
const STEP = 20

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

const KEPT_TRANSCRIPTS = 10

/** The last few of other machines' that were on show, oldest first, to read while those are not connected. */
const kept = new Map<AgentId, Transcript>()

function keepShown(): void {
  const { agentId, transcript } = useShown.getState()
  if (!agentId || !transcript || !sessionOf(useOverview.getState(), agentId)?.machine) return
  kept.delete(agentId)
  kept.set(agentId, transcript)
  for (const id of [...kept.keys()].slice(0, -KEPT_TRANSCRIPTS)) kept.delete(id)
}

/** Loads an agent's transcript and keeps it current. Returns the function that unsubscribes. */
export function followTranscript(id: AgentId): () => void {
  keepShown()
  useShown.setState({ agentId: id, transcript: null, fault: null })

  return supervisor.whileConnected((client) => {
    let isFollowing = true
    const subscribe = async (): Promise<void> => {
      try {
        // After a loss, a longer page is likelier to join up with what the reader has.
        const limit = useShown.getState().transcript ? PAGE : STEP
        const page = await client.call('transcript.subscribe', { id, limit })
        if (isFollowing)
          useShown.setState(({ transcript }) => ({ transcript: fromPage(page, transcript), fault: null }))
      } catch (error) {
        if (!isFollowing || isDisconnection(error)) return
        const earlier = isOffline(error) ? kept.get(id) : undefined
        useShown.setState(({ transcript }) => ({
          transcript: transcript ?? earlier ?? null,
          fault: sayQueryFault(error),
        }))
      }
    }

    const listeners = [
      // The supervisor carries a subscription over a lost link, but not one that was refused.
      whenMachineReturns(() => {
        if (useShown.getState().fault !== null) void subscribe()
      }),
      client.on('entries', ({ agentId, entries, pending }) => {
        update(agentId, (transcript) => {
          const next = withNewer(transcript, entries, pending)
          if (!next) void subscribe()
          return next ?? transcript
        })
      }),
      client.on('delta', ({ agentId, delta }) =>
        update(agentId, (transcript) => withDelta(transcript, delta)),
      ),
      client.on('output', ({ agentId, callId, patch }) =>
        update(agentId, (transcript) => withOutput(transcript, callId, patch)),
      ),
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

async function read(id: AgentId, limit: number, before?: number): Promise<Entry[]> {
  return (await supervisor.call('transcript.read', { id, limit, before })).entries
}

export async function loadEarlier(id: AgentId): Promise<void> {
  const entries = await read(id, STEP, useShown.getState().transcript?.entries[0]?.seq)
  update(id, (transcript) => withEarlier(transcript, entries))
}

export async function loadLater(id: AgentId): Promise<void> {
  const last = useShown.getState().transcript?.entries.at(-1)?.seq ?? 0
  const entries = (await read(id, STEP, last + STEP + 1)).filter(({ seq }) => seq > last)
  update(id, (transcript) => withLater(transcript, entries))
}

/** Loads the first or the last page in place of what is loaded, and has it on the page when it returns. */
export async function loadEdge(id: AgentId, edge: 'start' | 'end'): Promise<void> {
  const entries = await read(id, PAGE, edge === 'start' ? PAGE + 1 : undefined)
  flushSync(() => update(id, (transcript) => withOnly(transcript, entries)))
}

/** Loads the page around an entry in place of what is loaded. Returns the function that cancels. */
export function loadAround(id: AgentId, seq: number, onLoad: (entries: Entry[]) => void): () => void {
  let isWanted = true
  read(id, PAGE, Math.max(seq + PAGE / 2, PAGE + 1)).then(
    (entries) => {
      if (!isWanted) return
      flushSync(() => {
        update(id, (transcript) => withOnly(transcript, entries))
        onLoad(entries)
      })
    },
    (error: unknown) => {
      if (isWanted && !isOffline(error)) useShown.setState({ transcript: null, fault: sayError(error) })
    },
  )
  return () => {
    isWanted = false
  }
}

export function keepOnly(id: AgentId, from: number, until: number): void {
  update(id, (transcript) => within(transcript, from, until))
}
