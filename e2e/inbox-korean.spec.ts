import { expect } from '@playwright/test'
import { call, say } from '../electron/demo/script'
import { test } from './fixture'
import { button, card } from './window'

test.use({ locale: 'ko-KR' })

/** Two English words in a row. Names, paths and rules are single words here. */
const ENGLISH = /[a-z]{2,} [a-z]{2,}/i

const bash = (command: string) => [call('Bash', { command }), say('끝.')]
const hook = { hooks: { PreToolUse: [{ hooks: [{ type: 'command', command: 'exit 2' }] }] } }

const CARDS = [
  ['명령 실행 요청', '허용하는 규칙이 없습니다', { scenes: { 일: bash('make; $TOOL') } }, {}],
  ['권한 모드에 따라 거부됨', '묻지 않고', { scenes: { 일: bash('make') } }, { permissionMode: 'dontAsk' }],
  [
    '규칙에 따라 거부됨',
    '규칙이 거부합니다',
    { scenes: { 일: bash('make') } },
    { disallowedTools: ['Bash(make)'] },
  ],
  [
    '훅이 거부함',
    '이유는 밝히지 않았습니다',
    { scenes: { 일: bash('make') }, homeFiles: { '.claude/settings.json': JSON.stringify(hook) } },
    {},
  ],
  [
    '예산에 도달해 일시 중지됨',
    '더 쓸 수 있습니다',
    { scenes: { 일: [call('TaskList', {})] } },
    { maxBudgetUsd: 0.0001 },
  ],
  [
    '계정에 결제 문제가 있습니다',
    '크레딧을 추가',
    { script: () => ({ error: { status: 402, message: '402' } }) },
    {},
  ],
  [
    '답변이 필요한 질문',
    '남은 작업 끝내기',
    { scenes: { 일: [call('TaskCreate', { subject: '청소' }), say('끝.')] } },
    { team: [{ name: 'docs' }] },
  ],
] as const

for (const [title, text, setup, options] of CARDS) {
  test(`the card “${title}” is wholly Korean`, async ({ page, open }) => {
    await (await open(setup)).run('일', options)
    await page.getByRole('button', { name: '받은 요청 1' }).click()
    await expect(card(page, title)).toContainText(text)
    expect((await card(page, title).innerText()).replace(/Claude Console/, '')).not.toMatch(ENGLISH)
  })
}

test('the rule tester explains in Korean', async ({ page, open }) => {
  await (await open({})).run('일')
  await page.getByRole('banner').getByText('설정', { exact: true }).click()
  await button(page, '권한 규칙').click()
  await page.getByLabel('시험할 호출').fill('cat /etc/hosts && make')
  await expect(page.getByRole('region', { name: '결과 미리 보기' })).toContainText(
    '“make”, 작업 폴더 밖의 /etc/hosts 읽기: 허용하는 규칙이 없습니다.',
  )
})
