import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, type Page } from '@playwright/test'
import type { SandboxOptions } from '#testing/treeline'
import { call, say, type Step } from '../electron/demo/script'
import { button, card, row, selectedRow, startSession, stateIcon, transcript } from './window'

/** Treeline's main job from end to end, as steps that a browser tab and the Electron window both take. */

export const BILLING = 'Move billing to the new API'
const CACHE = 'Explain the cache layer'
const COMMAND = 'node run-tests.mjs'
const PASSED = '12 tests passed'

/** Passes the good news up only once it has come from below. */
const relay: Step = ({ lastUserText }) =>
  say(lastUserText.includes(PASSED) ? `Finished: ${PASSED}.` : 'The tests have not run yet.')
const relays = Array<Step>(4).fill(relay)

export const story = {
  files: {
    'cache.md': 'Entries live for five minutes.\n',
    'run-tests.mjs': `import { appendFileSync } from 'node:fs'\nappendFileSync('runs.log', 'ran\\n')\nconsole.log('${PASSED}')\n`,
    '.claude/agents/migrator.md': '---\nname: migrator\ndescription: Moves callers\n---\nYou move callers.\n',
    '.claude/agents/test-runner.md': '---\nname: test-runner\ndescription: Runs tests\n---\nYou run tests.\n',
  },
  scenes: {
    [BILLING]: [
      call('Agent', {
        subagent_type: 'migrator',
        description: 'Migrate the callers',
        prompt: 'Update every caller.',
      }),
      ...relays,
    ],
    'Update every caller': [
      call('Agent', {
        subagent_type: 'test-runner',
        description: 'Run the billing tests',
        prompt: 'Run the suite and report.',
        run_in_background: true,
      }),
      ...relays,
    ],
    'Run the suite and report': [call('Bash', { command: COMMAND, description: 'Run the suite' }), ...relays],
    [CACHE]: [call('Read', { file_path: 'cache.md' }), say('The cache keeps an entry for **five minutes**.')],
  },
} satisfies SandboxOptions

export async function startSessions(page: Page, project: string): Promise<void> {
  await startSession(page, CACHE, project)
  await expect(transcript(page)).toContainText('The cache keeps an entry for five minutes.')
  await startSession(page, BILLING, project)
  await expect(selectedRow(page)).toContainText(BILLING)
}

export async function seeDenial(page: Page): Promise<void> {
  const runner = row(page, `Denied: ${COMMAND}`)
  await expect(row(page, BILLING)).toHaveAttribute('aria-level', '1')
  await expect(row(page, 'migrator')).toHaveAttribute('aria-level', '2')
  await expect(runner.filter({ hasText: 'test-runner' })).toHaveAttribute('aria-level', '3')
  await expect(stateIcon(row(page, BILLING), 'Denied')).toBeVisible()

  await row(page, 'test-runner').getByText('test-runner').click()
  await expect(card(page, 'Denied automatically')).toContainText(`Run the suite${COMMAND}`)
  await expect(card(page, 'Denied automatically').getByRole('term')).toHaveCount(0)
}

export async function retryAndAllow(page: Page): Promise<void> {
  await button(row(page, 'test-runner'), 'Retry in foreground').click()
  await expect(selectedRow(page).getByText('retry', { exact: true })).toBeVisible()
  await expect(selectedRow(page)).toHaveAttribute('aria-level', '3')

  const prompt = card(page, 'Asks to run a command')
  await expect(prompt).toContainText(COMMAND)
  await expect(button(prompt, 'Deny')).toBeVisible()
  await button(prompt, 'Allow once').click()
}

export async function seeWorkFinished(page: Page, project: string): Promise<void> {
  await expect(transcript(page)).toContainText(`Finished: ${PASSED}.`)
  await expect(row(page, BILLING)).toContainText(`Finished: ${PASSED}.`)
  await expect(stateIcon(row(page, BILLING), 'Completed')).toBeVisible()
  expect(await readFile(join(project, 'runs.log'), 'utf8')).toBe('ran\n')
}

/** For a window that was opened anew after the story. */
export async function seeEveryTranscript(page: Page): Promise<void> {
  await row(page, CACHE).click()
  await expect(transcript(page)).toContainText('The cache keeps an entry for five minutes.')
  await row(page, BILLING).click()
  await expect(transcript(page)).toContainText(`Finished: ${PASSED}.`)

  await page.getByRole('tree').press('ArrowRight')
  await row(page, 'test-runner').first().click()
  await expect(stateIcon(selectedRow(page), 'Retried')).toBeVisible()
  const denial = card(page, 'Denied automatically')
  await expect(denial).toContainText('Retried in the foreground')
  await button(denial, 'Open the retry').click()
  await expect(transcript(page)).toContainText(`Finished: ${PASSED}.`)
}
