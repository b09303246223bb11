import type { Locator, Page } from '@playwright/test'
import { jsonl, reply, toolError, toolResult, toolUse, user, type ClaudeLine } from '#testing/claude-files'
import type { TestTreeline } from '#testing/treeline'
import { writeFiles } from '../electron/demo/sandbox'
import { button } from './window'

export function sessionId(number: number): string {
  return `00000000-0000-4000-8000-${String(number).padStart(12, '0')}`
}

export function leadFile(number: number): string {
  return `.claude/projects/shop/${sessionId(number)}.jsonl`
}

interface Written {
  cwd?: string
  at?: number
}

/** The file of a Claude Code session, by its path from the home folder. */
export function claudeSession(number: number, lines: ClaudeLine[], { cwd = '/code/shop', at }: Written = {}) {
  return { [leadFile(number)]: jsonl(lines, { sessionId: sessionId(number), cwd }, at) }
}

/** A session whose background subagent was denied a command. */
export function deniedSession(number: number, { cwd = '/code/shop', at }: Written = {}) {
  const task = { prompt: 'MARK the release', description: 'Mark it', subagent_type: 'general-purpose' }
  const lead = [
    user('Ship the release'),
    reply(toolUse('a', 'Agent', { ...task, run_in_background: true })),
    toolResult('a', 'Started', { toolUseResult: { agentId: 'x', status: 'async_launched' } }),
    reply('It is on its way.'),
  ]
  const child = [
    user(task.prompt),
    reply(toolUse('b', 'Bash', { command: 'touch mark' })),
    toolError('b', 'Not here.', { permissionDecision: { decision: 'reject', reasonType: 'asyncAgent' } }),
    reply('파일 권한을 얻지 못했습니다.'),
  ]
  return {
    ...claudeSession(number, lead, { cwd, at }),
    [leadFile(number).replace('.jsonl', '/subagents/agent-x.jsonl')]: jsonl(
      child,
      { sessionId: sessionId(number), cwd },
      at,
    ),
  }
}

export async function importFiles(treeline: TestTreeline, files: Record<string, string>): Promise<void> {
  await writeFiles(treeline.home, files)
  await treeline.client.call('import.run', { env: treeline.env })
}

export function showArchive(page: Page): Promise<void> {
  return button(page.getByRole('navigation', { name: 'Views' }), 'Archive').click()
}

export function listed(page: Page, text = ''): Locator {
  return page.getByRole('list', { name: 'Sessions' }).getByRole('listitem').filter({ hasText: text })
}

export function hits(page: Page): Locator {
  return page.getByRole('list', { name: 'Search results' }).getByRole('button')
}

export function searchField(page: Page): Locator {
  return page.getByRole('searchbox', { name: 'Search every transcript' })
}

export async function choose(within: Page | Locator, action: string): Promise<void> {
  await button(within, 'Session actions').click()
  await ('page' in within ? within.page() : within)
    .getByRole('menuitem', { name: action, exact: true })
    .click()
}
