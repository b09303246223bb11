import { expect, test } from 'vitest'
import { revealHidden } from './hidden-characters'

test.each(['202E', '2066', '200B', '001B', '000D', '00A0', '2028', '3164', 'E0041'])(
  'U+%s is spelled out',
  (code) => {
    expect(revealHidden(`a${String.fromCodePoint(parseInt(code, 16))}b`)).toEqual([
      { text: 'a', isHidden: false },
      { text: `U+${code}`, isHidden: true },
      { text: 'b', isHidden: false },
    ])
  },
)

test('ordinary text of any script stays whole', () => {
  const text = 'echo "한글 שלום é 🌲"\n\tls'
  expect(revealHidden(text)).toEqual([{ text, isHidden: false }])
})
