import { expect } from '@playwright/test'
import { call, say } from '../electron/demo/script'
import { test } from './fixture'
import { button, card, row } from './window'

test.use({ locale: 'ko-KR' })

/** Two English words in a row. Names, paths and rules are single words here. */
const ENGLISH = /[a-z]{2,} [a-z]{2,}/i

const bash = (command: string) => [call('Bash', { command }), say('끝.')]
const hook = { hooks: { PreToolUse: [{ matcher: 'Glob', hooks: [{ type: 'command', command: 'exit 2' }] }] } }

const scenes = {
  묻기: bash('make; $TOOL'),
  만들기: bash('make'),
  지우기: bash('cargo'),
  찾기: [call('Glob', { pattern: '*' }), say('끝.')],
  쓰기: [call('TaskList', {})],
  맡기기: [call('TaskCreate', { subject: '청소' }), say('끝.')],
  결제하기: [{ error: { status: 402, message: '402' } }],
}

/** The billing problem comes last, as it holds up every session. */
const CARDS = [
  ['명령 실행 요청', '허용하는 규칙이 없습니다', '묻기', {}],
  ['권한 모드에 따라 거부됨', '묻지 않고', '만들기', { permissionMode: 'dontAsk' }],
  ['규칙에 따라 거부됨', '규칙이 거부합니다', '지우기', { disallowedTools: ['Bash(cargo)'] }],
  ['훅이 거부함', '이유는 밝히지 않았습니다', '찾기', {}],
  ['예산에 도달해 일시 중지됨', '더 쓸 수 있습니다', '쓰기', { maxBudgetUsd: 0.0001 }],
  ['답변이 필요한 질문', '남은 작업 끝내기', '맡기기', { team: [{ name: 'docs' }] }],
  ['계정에 결제 문제가 있습니다', '크레딧을 추가', '결제하기', {}],
] as const

test('each kind of card is wholly Korean, and so is the rule tester’s explanation', async ({
  page,
  open,
}) => {
  const treeline = await open({ scenes, homeFiles: { '.claude/settings.json': JSON.stringify(hook) } })
  for (const [, , prompt, options] of CARDS) await treeline.run(prompt, options)
  await page.getByRole('button', { name: `받은 요청 ${CARDS.length}` }).click()
  for (const [title, text, prompt] of CARDS) {
    await row(page, prompt).click()
    await expect(card(page, title)).toContainText(text)
    expect((await card(page, title).innerText()).replace(/Claude Console/, '')).not.toMatch(ENGLISH)
  }

  await page.getByRole('banner').getByText('설정', { exact: true }).click()
  await button(page, '권한 규칙').click()
  await page.getByLabel('시험할 호출').fill('cat /etc/hosts && make')
  await expect(page.getByRole('region', { name: '결과 미리 보기' })).toContainText(
    '“make”, 작업 폴더 밖의 /etc/hosts 읽기: 허용하는 규칙이 없습니다.',
  )
})
