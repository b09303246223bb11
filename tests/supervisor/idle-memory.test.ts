import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { CHECKOUT } from '#testing/sandbox'

/** The text of a built program and of the chunks that it loads as it starts, all of which V8 keeps. */
function loadedBy(program: string): string {
  const texts = new Map([[program, '']])
  for (const name of texts.keys()) {
    const text = readFileSync(join(CHECKOUT, 'out/node', name), 'utf8')
    texts.set(name, text)
    for (const [, chunk] of text.matchAll(/^(?:const \w+ = )?require\("\.\/(.+?)"\)/gm))
      if (!texts.has(chunk!)) texts.set(chunk!, '')
  }
  return [...texts.values()].join('')
}

test('the processes that wait load only what they need, at one byte a character', () => {
  const [keeper, worker, supervisor] = ['keeper.js', 'worker.js', 'serving.js'].map(loadedBy)
  expect(keeper!.length).toBeLessThan(30_000)
  const parts = ['ZodError', 'anthropic-version', 'session/prompt', '/v1/messages/batches']
  expect(parts.filter((text) => worker!.includes(text))).toEqual(['ZodError', 'anthropic-version'])
  expect(/[\u0100-\uffff].{0,40}/.exec(worker! + supervisor!)?.[0]).toBeUndefined()
})
