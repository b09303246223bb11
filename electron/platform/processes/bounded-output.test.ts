import { expect, test } from 'vitest'
import { BoundedOutput } from './bounded-output'

test('strips an escape wherever the chunks divide it', () => {
  const printed = 'a\x1b[38;5;196mb\x1b[0m\n\x1b]8;;http://link\x1b\\c\x1b]8;;\x1b\\'
  for (let cut = 0; cut <= printed.length; cut++) {
    let text = ''
    const output = new BoundedOutput((piece) => (text += piece))
    output.append(printed.slice(0, cut))
    output.append(printed.slice(cut))
    output.end()
    expect(text).toBe('ab\nc')
  }
})
