import { expect, test } from 'vitest'
import { completionsFor, matching, tokenAt } from './completions'

test.each([
  ['/fo|', { start: 0, end: 3, typed: '/fo' }],
  ['Ask (@re|viewer) now', { start: 5, end: 14, typed: '@re' }],
  ['one\n@검|', { start: 4, end: 6, typed: '@검' }],
  ['ana@exam|', undefined],
  ['Read /us|', undefined],
  ['/model op|', { start: 7, end: 9, typed: 'op', command: '/model' }],
  ['/fork it now|', undefined],
  ['See @src/ca|rt.ts.', { start: 4, end: 16, typed: '@src/ca' }],
  ['See @"my no|', { start: 4, end: 11, typed: '@"my no' }],
  ['See @"my notes" an|', undefined],
])('the token in %j is %j', (marked, token) => {
  expect(tokenAt(marked.replace('|', ''), marked.indexOf('|'))).toEqual(token)
})

const report: any = {
  agents: ['code-plan', 'Planner', 'Plan', 'my helper'].map((name) => ({ name })),
  skills: [{ name: 'plan-release' }],
}

const model = { text: '/model', description: '', choices: [{ text: 'opus', description: '' }] }

test.each([
  ['@PLAN', ['@Plan', '@Planner', '@code-plan']],
  ['@my', ['@"my helper"']],
  ['@"my h', ['@"my helper"']],
  ['/', ['/model', '/plan-release']],
  ['/Model ', ['opus']],
  ['/plan-release ', []],
])('%j offers %j', (typed, offered) => {
  const options = matching([model, ...completionsFor(report)], tokenAt(typed, typed.length)!)
  expect(options.map(({ text }) => text)).toEqual(offered)
})
