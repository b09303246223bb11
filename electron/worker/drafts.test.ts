import { expect, onTestFinished, test, vi } from 'vitest'
import { draftBatcher } from './drafts'

test('all runs’ text goes in one message, without that of a reply that has ended', () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const send = vi.fn()
  const show = draftBatcher(send)
  const [oak, ash, elm] = [{ id: 1 }, { id: 2 }, { id: 3 }] as any[]
  show(oak, { thinking: 'Hm', text: '' })
  show(ash, { thinking: '', text: 'Ash' })
  show(elm, { thinking: '', text: 'Elm' })
  show(oak, { thinking: '.', text: 'Oak' })
  show(elm, null)
  vi.runAllTimers()
  show(ash, { thinking: '', text: ' tree' })
  vi.runAllTimers()
  show(oak, { thinking: '', text: ' tree' })
  show(oak, null)
  vi.runAllTimers()

  expect(send.mock.calls.map(([drafts]) => drafts)).toEqual([
    [
      [oak, { thinking: 'Hm.', text: 'Oak' }],
      [ash, { thinking: '', text: 'Ash' }],
    ],
    [[ash, { thinking: '', text: ' tree' }]],
  ])
})
