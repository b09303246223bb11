import { expect, test } from 'vitest'
import type { ReplyEntry } from '#shared/transcript'
import type { AgentRecord } from '../../store/agents'
import { wordsOf } from './reports'

const REPORT = 'The cache key omits the locale.'

function reply(text: string, { calls = false, name = 'Bash', stopReason = 'end_turn' } = {}): ReplyEntry {
  const call = { type: 'tool_use' as const, id: 'a', name, input: {} }
  const content = [...(text ? [{ type: 'text' as const, text }] : []), ...(calls ? [call] : [])]
  return { kind: 'reply', content, model: 'm', stopReason }
}
const calling = (text: string) => reply(text, { calls: true })

test.each<[string, ReplyEntry[], string, Partial<AgentRecord>, string[]]>([
  ['its narration', [calling('Looking.'), reply(REPORT)], REPORT, {}, [REPORT]],
  ['an afterword', [reply(REPORT), calling(''), reply('Saved.')], 'Saved.', {}, [REPORT, 'Saved.']],
  ['a repetition', [reply(REPORT), reply(REPORT)], REPORT, {}, [REPORT]],
  ['last calls', [calling(REPORT), calling('Tidying.'), reply('Done.')], 'Done.', {}, [REPORT, 'Done.']],
  ['a long tidying-up', [REPORT, 'One.', 'Two.', 'Three.'].map(calling), 'Done.', {}, [REPORT, 'Done.']],
  [
    'a longer sign-off',
    [reply('It leaks.', { calls: true, name: 'TaskUpdate' })],
    'I have closed my task.',
    {},
    ['It leaks.', 'I have closed my task.'],
  ],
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
