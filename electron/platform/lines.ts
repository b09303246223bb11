/** The whole lines of a text that comes in pieces. It throws a RangeError as soon as one passes `maxChars`. */
export async function* linesOf(pieces: AsyncIterable<string>, maxChars: number): AsyncGenerator<string> {
  let partial = ''
  for await (const piece of pieces) {
    const [first = '', ...rest] = piece.split('\n')
    const lines = [partial + first, ...rest]
    partial = lines.pop() ?? ''
    if (partial.length > maxChars) throw new RangeError('A line is too long.')
    yield* lines
  }
}
