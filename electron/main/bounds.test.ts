import { expect, test } from 'vitest'
import { keptOnScreen } from './bounds'

const laptop = { x: 0, y: 30, width: 1440, height: 870 }
const monitor = { x: -2560, y: 0, width: 2560, height: 1440 }

test('a window on a second screen stays where it was', () => {
  const bounds = { x: -2000, y: 100, width: 1800, height: 1200 }
  expect(keptOnScreen(bounds, [laptop, monitor])).toEqual(bounds)
})

test('a window from an unplugged screen comes back, small enough to fit', () => {
  expect(keptOnScreen({ x: -2000, y: 100, width: 1800, height: 1200 }, [laptop])).toEqual(laptop)
})

test('a window across two screens moves to the one that shows most of it', () => {
  const bounds = { x: -900, y: 100, width: 1000, height: 600 }
  expect(keptOnScreen(bounds, [laptop, monitor])).toEqual({ ...bounds, x: -1000 })
})
