import { expect, test } from 'vitest'
import { NO_OUTPUT, patched, plainLine } from '#shared/commands'
import { LocalAddresses } from './local-addresses'
import { Screen } from './screen'

/** What a client has after a patch for each chunk. */
function drawn(chunks: Iterable<string>, screen = new Screen()) {
  let output = NO_OUTPUT
  for (const chunk of chunks) {
    screen.write(chunk)
    output = patched(output, screen.takePatch())
  }
  expect(output).toEqual(screen.output)
  return output
}

test.each([
  ['a progress line', 'get  10%\rget 100%\rdone\n', ['done']],
  ['CRLF and empty lines', 'a\r\n\r\nb\r\n', ['a', '', 'b']],
  ['a spinner', 'wait |\b/\b-\bok', ['wait ok']],
  ['lines drawn again', 'top\na 1\nb 1\n\x1b[2A\x1b[2Ka 2\n\x1b[2Kb 2\n', ['top', 'a 2', 'b 2']],
  ['lines erased', 'top\na\nb\n\x1b[2A\x1b[Jend', ['top', 'end']],
  ["Node's clearLine", 'one\x1b[2K\x1b[1Gtwo\x1b[K', ['two']],
  [
    'titles, links and modes',
    '\x1b]0;t\x07\x1b[?25l\x1b]8;;http://x\x1b\\日本\x1b]8;;\x1b\\\x1b(B\0',
    ['日本'],
  ],
])('draws %s, however the output is split', (_, text, lines) => {
  expect(drawn([text]).lines.map(plainLine)).toEqual(lines)
  expect(drawn(text)).toEqual(drawn([text]))
})

test('reduces colours to hues, which last across lines', () => {
  expect(
    drawn('\x1b[1;31ma\nb\x1b[0;38;5;46mc\x1b[38;2;0;90;99md\x1b[90me\x1b[30;42mf\x1b[mg').lines,
  ).toEqual([
    [{ text: 'a', color: 'red', bold: true }],
    [
      { text: 'b', color: 'red', bold: true },
      { text: 'c', color: 'green' },
      { text: 'd', color: 'cyan' },
      { text: 'e', dim: true },
      { text: 'f', color: 'green', filled: true },
      { text: 'g' },
    ],
  ])
})

test('keeps the last lines, cuts a long one, and drops the rest of one that lost its start', () => {
  const many = drawn(Array.from({ length: 30 }, (_, index) => `${index}\n`.repeat(100)))
  expect([many.first, many.lines.length]).toEqual([2001, 999])
  expect(drawn(['x'.repeat(3000), 'x'.repeat(3000), 'y']).lines).toEqual([[{ text: `${'x'.repeat(3992)}…` }]])
  expect(drawn([`${'x'.repeat(2000)}\n`.repeat(100)]).lines).toHaveLength(19)

  const screen = new Screen()
  screen.write('before')
  screen.skip()
  expect(drawn(['the end ', 'of a key\nafter'], screen).lines.map(plainLine)).toEqual([
    'before',
    '[…]',
    'after',
  ])
})

test('finds one local address for each port, and no other host', () => {
  const addresses = new LocalAddresses()
  addresses.read('Local: http://localhost:51')
  addresses.read('73/app?token=a.\nhttp://127.0.0.1:5173/other (http://[::]:8000/) from 127.0.0.1:50123\n')
  addresses.read(
    'http://localhost.example.com:1000 http://localhost:80@example.com https://example.com:443\n',
  )
  addresses.read('listening on 0.0.0.0:3000')
  expect(addresses.all).toEqual([
    'http://localhost:5173/app?token=a',
    'http://localhost:8000/',
    'http://localhost:3000/',
  ])
})
