import { expect, test } from 'vitest'
import type { SessionId } from '#shared/ids'
import { RequestSlots } from './request-slots'

const [a, b] = ['a', 'b'] as SessionId[] as [SessionId, SessionId]
const { signal } = new AbortController()

test('sessions take turns, so one fan-out does not starve another session', async () => {
  const slots = new RequestSlots(() => 1)
  const releaseFirst = await slots.acquire(a, signal)
  const served: string[] = []
  const requests = [a, a, a, b].map(async (id) => {
    const release = await slots.acquire(id, signal)
    served.push(id)
    release()
  })
  releaseFirst()
  await Promise.all(requests)
  expect(served).toEqual(['a', 'b', 'a', 'a'])
})

test('an abort gives up a place or a slot, and releasing again frees nothing more', async () => {
  const slots = new RequestSlots(() => 1)
  const [holder, waiter] = [new AbortController(), new AbortController()]
  const release = await slots.acquire(a, holder.signal)
  const waiting = slots.acquire(b, waiter.signal)
  waiter.abort()
  await expect(waiting).rejects.toThrow()
  expect(slots.hasRoom).toBe(false)
  holder.abort()
  await slots.acquire(b, signal)
  release()
  expect(slots.hasRoom).toBe(false)
})
