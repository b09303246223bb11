import { expect, test } from 'vitest'
import { chordOf } from './keys'

test.each([
  [{ key: 'N', code: 'KeyN' }, 'n'],
  [{ key: 'ㅜ', code: 'KeyN' }, 'n'],
  [{ key: 'b', code: 'KeyN' }, 'b'],
  [{ key: 'и', code: 'KeyB', ctrlKey: true }, 'ctrl+b'],
  [{ key: 'r', code: 'KeyR', metaKey: true }, 'meta+r'],
])('%j is %s', (press, chord) => {
  expect(chordOf({ ctrlKey: false, metaKey: false, altKey: false, ...press })).toBe(chord)
})
