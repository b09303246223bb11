import { expect, test } from 'vitest'
import { interpret } from './stop-reasons'

const use = (id: string, input: unknown = {}) => ({ type: 'tool_use', id, name: 'Read', input })
const kindsFor = (stop_reason: string, content: object[]) =>
  interpret(
    { id: 'm', stop_reason, content, usage: { input_tokens: 1, output_tokens: 1 } } as never,
    'model',
    0,
  ).entries

test.each([
  ['one id twice', [use('a'), use('a')]],
  ['no id', [use('')]],
  ['an input that is no object', [use('a', 'text')]],
])('a reply whose calls have %s is discarded', (_name, content) => {
  expect(kindsFor('tool_use', content)).toMatchObject([{ kind: 'notice' }])
})

test('calls run even if a gateway ends their reply with end_turn', () => {
  expect(kindsFor('end_turn', [use('a')])).toMatchObject([{ kind: 'reply', content: [use('a')] }])
})

test('thinking that was cut off before its signature is not kept', () => {
  const content = [
    { type: 'text', text: 'So far' },
    { type: 'thinking', thinking: 'and th', signature: '' },
  ]
  expect(kindsFor('max_tokens', content)[0]).toMatchObject({ content: [content[0]] })
})
