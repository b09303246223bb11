import { expect, test } from 'vitest'
import type { ReplyEntry } from '#shared/transcript'
import type { AgentRecord } from '../store/agents'
import { wordsOf } from './reports'

const REPORT = 'The cache key omits the locale.'
const EARLIER = 'Said earlier, while it worked:'

function reply(text: string, { calls = false, stopReason = 'end_turn' } = {}): ReplyEntry {
  const call = { type: 'tool_use' as const, id: 'a', name: 'Bash', input: {} }
  const content = [...(text ? [{ type: 'text' as const, text }] : []), ...(calls ? [call] : [])]
  return { kind: 'reply', content, model: 'm', stopReason }
}
const calling = (text: string) => reply(text, { calls: true })

test.each<[string, ReplyEntry[], string, Partial<AgentRecord>, string[]]>([
  ['a longer answer', [calling('It leaks.'), reply(REPORT)], REPORT, {}, [REPORT, EARLIER, 'It leaks.']],
  ['an afterword', [reply(REPORT), calling(''), reply('Saved.')], 'Saved.', {}, [REPORT, 'Saved.']],
  ['a repetition', [calling(REPORT), reply(REPORT), reply(REPORT)], REPORT, {}, [REPORT]],
  ['last calls', [REPORT, 'Tidying.'].map(calling), 'Done.', {}, ['Done.', EARLIER, REPORT, 'Tidying.']],
  [
    'more commentary than a parent should read',
    ['It leaks.', 'a'.repeat(9000), 'b'.repeat(3000), 'c'.repeat(3000)].map(calling),
    'Done.',
    {},
    [
      'Done.',
      'Said earlier, while it worked (3 of 4 remarks):',
      'It leaks.',
      'a'.repeat(9000),
      'c'.repeat(3000),
    ],
  ],
  ['a stop', [calling(REPORT)], '', { phase: 'stopped' }, [EARLIER, REPORT]],
  ['an empty ending', [calling(REPORT), reply('')], '', { kind: 'tool' }, [REPORT]],
  ["a tool's short output", [calling(REPORT), reply('42')], '42', { kind: 'tool' }, ['42']],
  [
    'the output limit',
    [reply('Half', { stopReason: 'max_tokens' }), reply('way')],
    'Halfway',
    {},
    ['Halfway'],
  ],
  ['a failure', [reply(REPORT)], 'It broke.', { phase: 'failed' }, ['It broke.', REPORT]],
])('a report comes through %s', (_name, replies, result, fields, expected) => {
  const agent = { kind: 'subagent', phase: 'completed', result, ...fields } as AgentRecord
  expect(wordsOf(agent, replies)).toBe(expected.join('\n\n'))
})
