import { afterEach, expect, test, vi } from 'vitest'
import type { SessionId } from '#shared/ids'
import { Database } from '../store/database'
import { Store } from '../store/store'
import { Lifecycle } from '../agents/lifecycle'
import { newAgentId } from '../agents/new-agent'
import { Runs } from '../agents/runs'
import { Watch } from '../agents/watch'
import { Handover } from './handover'

afterEach(() => vi.useRealTimers())

test('a call that never ends holds the others once, and one that keeps coming is waited for longer', async () => {
  vi.useFakeTimers()
  const store = new Store(new Database(':memory:'))
  const runs = new Runs()
  const handover = new Handover({ runs, watch: new Watch(store), lifecycle: new Lifecycle(store, runs) })
  const onDue = vi.fn()
  handover.on('due', onDue)
  const [slow, quick] = [newAgentId(), newAgentId()].map((id) =>
    runs.begin({ id, rootId: id, sessionId: 'session' as SessionId }),
  )
  handover.request({ build: { version: '2.0.0', stamp: 0 }, launch: { node: '', script: '', env: {} } })

  void handover.holdOnRequest(quick!)
  expect(quick!.hold?.doing).toEqual({ kind: 'awaiting-upgrade' })
  await vi.advanceTimersByTimeAsync(5200)
  expect(quick!.hold).toBeNull()
  for (let step = 0; step < 2; step++) {
    expect(handover.holdOnRequest(quick!)).toBeUndefined()
    vi.advanceTimersByTime(1_000_000)
  }

  // Now the other is busy, and for longer than the first hold lasted.
  void handover.holdOnRequest(slow!)
  await vi.advanceTimersByTimeAsync(8000)
  expect([slow!.hold?.state, onDue.mock.calls]).toEqual(['queued', []])
  void handover.holdOnRequest(quick!)
  await vi.advanceTimersByTimeAsync(100)
  expect(onDue).toHaveBeenCalledOnce()
})
