import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, type Page } from '@playwright/test'
import { call, calls, say } from '../electron/demo/script'
import { FOREVER, test } from './fixture'
import { button, row } from './window'

test.use({ locale: 'ko-KR' })

/** The scenes and files are in Korean, so two English words in a row, outside code and names, are Treeline's. */
async function expectKorean(page: Page, expected: string | RegExp): Promise<void> {
  await expect(page.locator('body')).toContainText(expected)
  const texts = await page.evaluate(() =>
    [...document.body.querySelectorAll('*')]
      .filter((element) => element.checkVisibility() && !element.closest('code, pre, kbd'))
      .flatMap((element) => [
        ...[...element.childNodes].filter((node) => node instanceof Text).map((node) => node.data),
        ...['title', 'aria-label', 'placeholder'].map((name) => element.getAttribute(name) ?? ''),
      ]),
  )
  const isEnglish = (text: string) =>
    /(?<![\w./-])([A-Za-z]{2,}|\d+) [a-z]{2,}\b(?![./-]\w)/.test(text.replace(/`.*?`/g, ''))
  expect(texts.filter(isEnglish)).toEqual([])
}

test('badges, tool summaries, notices, a stop, a failure and its notification are in Korean', async ({
  page,
  open,
}) => {
  await page.addInitScript(() => {
    window.Notification = class extends EventTarget {
      static permission = 'granted'
      close() {}
      constructor(_title, { body }) {
        super()
        window.notified = body
      }
    }
    document.hasFocus = () => false
  })
  const treeline = await open({
    files: { 'a.txt': '하나\n둘\n' },
    scenes: {
      살펴보기: [
        calls(['Read', { file_path: 'a.txt' }], ['Glob', { pattern: '*.txt' }], ['Grep', { pattern: '셋' }]),
        call('Bash', { command: 'false' }),
        call('Agent', {
          subagent_type: 'general-purpose',
          description: '돕기',
          prompt: '돕기',
          run_in_background: true,
        }),
        { text: '생각하는 중', hold: FOREVER },
      ],
      돕기: [{ text: '돕는 중', hold: FOREVER }],
      실패하기: [{ error: { status: 400, type: 'invalid_request_error', message: '잘못된 요청' } }],
    },
  })
  const { id } = await treeline.start('살펴보기', { permissionMode: 'bypassPermissions' })
  await row(page, '살펴보기').click()
  await expectKorean(page, /2줄.*파일 1개.*일치 항목 없음.*종료 코드 1.*생각하는 중/s)
  await expect(row(page, '돕기').locator('.badge')).toHaveText(['깊이 1', '백그라운드'])
  await treeline.client.call('agents.stop', { id })
  await expect(row(page, '살펴보기')).toContainText('사용자가 중지했습니다.')
  await expectKorean(page, '사용자가 중지했습니다.')

  await treeline.run('실패하기')
  await expect.poll(() => page.evaluate(() => window.notified)).toContain('모델 요청이 실패했습니다')
  await row(page, '모델 요청이 실패했습니다').click()
  await expectKorean(page, '메시지를 보내 다시 시도하세요.')
})

test('the idle team’s question and a budget’s sums are in Korean', async ({ page, open }) => {
  const treeline = await open({
    files: { '.claude/agents/painter.md': '---\nname: painter\ndescription: 칠합니다\n---\n칠하세요.\n' },
    scenes: {
      칠하기: [
        call('TaskCreate', { subject: '울타리' }),
        say('누군가 하겠지요.'),
        { text: '알겠습니다', hold: FOREVER },
      ],
      찾기: [call('Glob', { pattern: '*' }), say('찾았습니다.')],
    },
  })
  await treeline.run('칠하기', { team: [{ name: '하나', agent: 'painter' }] })
  await row(page, '칠하기').click()
  await expectKorean(page, '남은 작업이 있지만 팀이 유휴 상태')
  const [question] = await treeline.inbox()
  await treeline.client.call('inbox.answer', { id: question.id, answers: ['그만하세요'] })
  await expectKorean(page, '사용자가 답했습니다.')

  await treeline.run('찾기', { maxBudgetUsd: 0.000001 })
  await row(page, '찾기').click()
  await expectKorean(page, /예산.*\$/)
  await page.keyboard.press('Alt+2')
  await expectKorean(page, '받은 요청')
})

test('a merge refusal is in Korean', async ({ page, open }) => {
  const treeline = await open({
    files: { 'a.txt': '하나\n' },
    scenes: { 고치기: [call('Bash', { command: 'echo 둘 > a.txt' }), say('고쳤습니다.')] },
  })
  await treeline.run('고치기', { worktree: 'fix', permissionMode: 'bypassPermissions' })
  await writeFile(join(treeline.project, 'a.txt'), '셋\n')
  await row(page, '고치기').click()
  await page.getByRole('tab', { name: '변경 사항' }).click()
  await button(page, '병합…').click()
  await button(page.locator('dialog[open], [role$=dialog]'), '병합').click()
  await expectKorean(page, /아무것도 바꾸지 않았습니다\. .*커밋하지 않은 변경이 있습니다\(a\.txt\)/)
})

test('a configuration fault, the trust list and a bad proxy are in Korean', async ({ page, open }) => {
  const settings = {
    permissions: { allow: ['Bash(make)'], deny: ['bash'] },
    hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] },
  }
  const treeline = await open({
    files: {
      '.claude/settings.json': JSON.stringify(settings),
      '.claude/agents/a.md': '---\nname: a\n---\n도와요.\n',
    },
    scenes: { 둘러보기: [say('다 봤습니다.')] },
  })
  await treeline.run('둘러보기')
  await row(page, '둘러보기').click()
  await page.getByText(/이 폴더의 구성에 문제 \d개/).click()
  await expectKorean(page, /신뢰하지 않아 다음을 빼고/)
  await button(page, '검토 후 신뢰…').click()
  await expectKorean(page, 'Bash(make)')

  await page.keyboard.press('Escape')
  const env = { ...treeline.env, HTTP_PROXY: 'ftp://127.0.0.1' }
  await treeline.client.call('sessions.create', {
    sessions: [{ prompt: '닿기', cwd: treeline.project }],
    env,
  })
  await page.keyboard.press('Alt+2')
  await expectKorean(page, '프록시 주소가 아닙니다')
})

test('a bad setting, the built-in agents and a faulty handoff are in Korean', async ({ page, open }) => {
  const treeline = await open({
    files: {
      '.claude/agents/desk.md': '---\nname: desk\ndescription: 접수\nhandoffs: [없음]\n---\n받으세요.\n',
    },
    scenes: { 접수하기: [say('받았습니다.')] },
  })
  await treeline.run('접수하기', { agent: 'desk' })
  await row(page, '접수하기').click()
  await expectKorean(page, '“없음” 에이전트가 없습니다.')
  await page.keyboard.press('Alt+5')
  await expectKorean(page, '코드베이스에서 필요한 것을')

  const { path } = await treeline.client.call('settings.get', {})
  await writeFile(path, JSON.stringify({ maxWorkers: 0, baseUrl: '주소', backgroundPrompts: 1, models: [] }))
  await page.keyboard.press('Alt+6')
  await expectKorean(page, 'maxWorkers: 0보다 커야 합니다')
})
