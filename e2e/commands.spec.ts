import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { call, say } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { button, card, transcript } from './window'

test('a command shows its output as it runs, and a server is listed with its address and Stop', async ({
  page,
  open,
}) => {
  const treeline = await open({
    files: {
      'app/test.sh': String.raw`printf '\033[30;42m PASS \033[0m cart.test.ts \033[2m12 ms\033[0m\n\033[31m✗ checkout\033[0m\n'
        printf '1 of 9\r4 of 9'; until [ -e go ]; do sleep 0.02; done; printf '\r9 of 9\n'`,
      'app/dev.sh': String.raw`printf 'Local: \033[36mhttp://localhost:\033[1m5173\033[22m/\033[0m\n'; tail -f /dev/null`,
    },
    scenes: {
      Check: [
        call('Bash', { command: 'cd app' }),
        call('Bash', { command: 'bash test.sh' }),
        call('Bash', { command: 'bash dev.sh', run_in_background: true }),
        say('Serving.'),
      ],
    },
  })
  await treeline.start('Check the cart', { allowedTools: ['Bash(bash dev.sh)'] })
  const prompt = card(page, /./).filter({ hasText: 'bash test.sh' })
  await expect(prompt).toContainText(join(treeline.project, 'app'))
  await prompt.getByRole('button', { name: /^Allow once/ }).click()

  const output = transcript(page).locator('.command-output')
  await expect(output).toHaveText('PASS cart.test.ts 12 ms ✗ checkout 4 of 9')
  await page.reload()
  await expect(output.locator('[data-hue=red]')).toHaveText('✗ checkout')
  writeFileSync(join(treeline.project, 'app/go'), '')
  await expect(transcript(page)).toContainText('Serving.')
  await transcript(page)
    .getByRole('button', { name: /bash test\.sh/ })
    .click()
  await expect(output).toHaveText('PASS cart.test.ts 12 ms ✗ checkout 9 of 9')

  const list = page.getByRole('region', { name: 'Background commands' })
  await expect(list.getByRole('link', { name: 'localhost:5173' })).toHaveAttribute(
    'href',
    'http://localhost:5173/',
  )
  await list.getByRole('button', { expanded: false }).click()
  await expect(list).toContainText('Local: http://localhost:5173/')
  await expectAccessible(page)
  await button(list, 'Stop bash dev.sh').click()
  await expect(list).toHaveText('1 background command has ended')
})

test('an interrupted command shows its output once, also after a reload', async ({ page, open }) => {
  const treeline = await open({
    files: { log: 'FAIL cart\n' },
    scenes: { Watch: [call('Bash', { command: 'tail -f log' })] },
  })
  await treeline.start('Watch the log', { permissionMode: 'bypassPermissions' })
  await page.getByText('Watch the log').first().click()
  const output = transcript(page).locator('.command-output')
  const row = transcript(page).getByRole('button', { name: /tail -f log/ })
  await expect(output).toHaveText('FAIL cart')
  await button(page, 'Interrupt').click()
  await expect(row).toContainText('interrupted')
  await row.click()
  await expect(output).toHaveText([/^FAIL cart\s+\[Interrupted/])
  await page.reload()
  await row.click()
  await expect(output).toHaveText([/^FAIL cart\s+\[Interrupted/])
})
