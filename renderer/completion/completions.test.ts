import { expect, test } from 'vitest'
import { completionsFor, matching, tokenAt } from './completions'

test.each([
  ['/fo|', { start: 0, end: 3, typed: '/fo' }],
  ['Ask (@re|viewer) now', { start: 5, end: 14, typed: '@re' }],
  ['one\n@검|', { start: 4, end: 6, typed: '@검' }],
  ['ana@exam|', undefined],
  ['Read /us|', undefined],
  ['/fork it|', undefined],
])('the token in %j is %j', (marked, token) => {
  expect(tokenAt(marked.replace('|', ''), marked.indexOf('|'))).toEqual(token)
})

const report: any = {
  agents: ['code-plan', 'Planner', 'Plan', 'my helper'].map((name) => ({ name })),
  skills: [{ name: 'plan-release' }],
}

test.each([
  ['@PLAN', undefined, ['@Plan', '@Planner', '@code-plan']],
  ['@my', undefined, ['@"my helper"']],
  ['/', undefined, ['/plan-release']],
  ['/', { kind: 'lead' }, ['/fork', '/compact', '/agents', '/plan-release']],
  ['/', { kind: 'fork' }, ['/compact', '/agents', '/plan-release']],
])('%s for %j offers %j', (typed, agent, offered) => {
  expect(matching(completionsFor(report, agent as any), typed).map(({ text }) => text)).toEqual(offered)
})
