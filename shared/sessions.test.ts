import { expect, test } from 'vitest'
import { closingQuestion, sessionState, type Agent, type State } from './sessions'

const agent = (state: State, openDenials = 0) => ({ state, openDenials }) as Agent

test("a session's state is a prompt, then work, then an open denial, and only then its lead's", () => {
  const lead = agent('failed')
  const others = [agent('completed'), agent('stopped', 1), agent('working'), agent('needs-input')]
  const states = others.map((_, index) => sessionState(lead, [lead, ...others.slice(0, index + 1)]))
  expect(states).toEqual(['failed', 'denied', 'working', 'needs-input'])
})

test.each([
  ['Migrated.\n\nShould I drop the old table?\n', 'Should I drop the old table?'],
  ['Done. **Should I drop `users_v1`?** It is empty.', 'Should I drop users_v1?'],
  ['옮겼습니다. 예전 테이블을 지울까요?', '예전 테이블을 지울까요?'],
  ['移行しました。古い表を消しますか？', '古い表を消しますか？'],
  ['Copied. Drop the old table?\r\n\r\n1. Drop it now\r\n2. Keep it a week\r\n', 'Drop the old table?'],
  ['Two things are open:\n- Is `v1` still used?\n- The docs are stale.', 'Is v1 still used?'],
  ['## What changed?\n\n- The port\n- The host', undefined],
  ['Why did it fail?\nThe port was taken.', undefined],
  ['See https://example.com/?page=2', undefined],
  ['```\nconst name = user?.name ?? "?"\n```', undefined],
])('%j ends on the question %j', (reply, question) => {
  expect(closingQuestion(reply)).toBe(question)
})
