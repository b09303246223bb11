import { expect, test } from 'vitest'
import { calling, describeActivity, ended, type Activity } from './activity'
import { coded, word } from './language/coded'
import { KOREAN_CODES } from './language/codes/index'

const NOW = 1_000_000
const limited = (at: number | null): Activity => ({ kind: 'backing-off', cause: 'rate-limit', at })

test.each<[Activity, string, string]>([
  [calling({ name: 'Edit', input: { file_path: '/shop/a.ts' } }, '/shop'), 'Editing a.ts', 'a.ts 편집 중'],
  [calling({ name: 'TaskList', input: {} }, '/shop'), 'Using TaskList ', 'TaskList 사용 중 '],
  [{ kind: 'denied', label: 'echo {{label}} $&' }, 'Denied: echo {{label}} $&', '거부됨: echo {{label}} $&'],
  [{ kind: 'awaiting-agents', count: 1 }, 'Waiting for 1 agent', '에이전트 1개를 기다리는 중'],
  [limited(NOW + 11_200), 'Rate limited, resumes in 12 s', '요청 한도 초과, 12초 후 재개'],
  [limited(NOW + 600_000), 'Rate limited, resumes in 10 min', '요청 한도 초과, 10분 후 재개'],
  [limited(NOW - 1), 'Rate limited, resumes shortly', '요청 한도 초과, 곧 재개'],
  [limited(null), 'Rate limited, resumes shortly', '요청 한도 초과, 곧 재개'],
  [{ kind: 'key-rejected' }, 'The API rejected the key', 'API가 키를 거부했습니다'],
  [{ kind: 'text', text: '', why: coded('stop.byUser') }, 'Stopped by the user.', '사용자가 중지했습니다.'],
  [{ kind: 'text', text: 'Stopped by the user.' }, 'Stopped by the user.', 'Stopped by the user.'],
])('%j reads "%s" and "%s"', (doing, english, korean) => {
  expect(word(describeActivity(doing, NOW))).toBe(english)
  expect(word(describeActivity(doing, NOW), { locale: 'ko', templates: KOREAN_CODES })).toBe(korean)
})

test.each([
  ['stop.interrupted', 'interrupted'],
  ['stop.byUser', 'stopped-by-user'],
  ['stop.byParent', 'stopped-by-parent'],
  ['stop.atBudget', 'stopped-at-budget'],
] as const)('an agent that ended with %s keeps the released kind %s', (code, kind) => {
  const doing = ended('', coded(code))
  expect([doing.kind, describeActivity(doing)]).toEqual([kind, coded(code)])
})
