import { expect, test } from 'vitest'
import { chordOf } from './keys'

test.each([
  [{ key: 'N', code: 'KeyN' }, 'n'],
  [{ key: 'ㅜ', code: 'KeyN' }, 'n'],
  [{ key: 'b', code: 'KeyN' }, 'b'],
  [{ key: 'и', code: 'KeyB', ctrlKey: true }, 'ctrl+b'],
  [{ key: 'r', code: 'KeyR', metaKey: true }, 'meta+r'],
  [{ key: 'Dead', code: 'KeyN', altKey: true }, 'alt+n'],
  [{ key: '™', code: 'Digit2', altKey: true }, 'alt+2'],
  [{ key: '&', code: 'Digit1', altKey: true }, 'alt+1'],
  [{ key: 'a', code: 'KeyQ', altKey: true }, 'alt+a'],
])('%j is %s', (press, chord) => {
  expect(chordOf({ ctrlKey: false, metaKey: false, altKey: false, ...press })).toBe(chord)
})
