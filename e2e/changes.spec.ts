import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { execa } from 'execa'
import { call, calls, say } from '../electron/demo/script'
import { expectAccessible, FOREVER, gate, test } from './fixture'
import { button, composer, openNewSession, row, send, transcript } from './window'

const write = (file_path: string, content: string): [string, Record<string, unknown>] => [
  'Write',
  { file_path, content },
]

test('a worktree is reviewed, commented on, merged and later discarded', async ({ page, open }) => {
  const { hold, release } = gate()
  const treeline = await open({
    files: {
      '.claude/skills/release/SKILL.md': '---\ndescription: Cuts a release\n---\nRelease.',
      'src/price.ts': 'export function price(net: number) {\n  return net * 1.1\n}\n',
    },
    scenes: {
      'Fix the tax': [
        call('Bash', { command: "perl -pi -e 's/1\\.1/1.2/' src/price.ts; printf 'a\\0' > logo.png" }),
        calls(write('notes.html', '<img src=x onerror=alert(1)> @src/price.ts\n')),
        say('The rate is fixed.'),
        { text: 'Noted.', hold },
        calls(write('later.txt', 'later\n')),
      ],
    },
  })
  await treeline.run('Fix the tax', { worktree: 'tax', permissionMode: 'bypassPermissions' })
  await row(page, 'Fix the tax').click()
  await page.getByRole('tab', { name: 'Changes' }).click()
  const panel = page.getByRole('tabpanel', { name: 'Changes' })
  const file = (name: string) => panel.getByRole('listitem').filter({ has: page.getByTitle(name) })

  // Short diffs start unfolded.
  await file('logo.png').getByRole('button').first().click()
  await expect(file('logo.png')).toContainText('Not shown: the file is binary')
  await button(file('logo.png'), 'Revert this file…').click()
  await button(page.getByRole('dialog'), 'Revert the file').click()
  await expect(file('logo.png')).toHaveCount(0)
  await expect(file('notes.html')).toContainText('<img src=x onerror=alert(1)>')
  await expect(file('src/price.ts')).toContainText('+1−1')
  await expect(file('src/price.ts').locator('[data-kind=added] .hljs-number')).toHaveText('1.2')

  await button(file('notes.html'), 'Comment on line 1').click()
  await page.keyboard.type('Remove this')
  await expectAccessible(page)
  await button(panel, 'Send to agent').click()
  await expect(transcript(page)).toContainText(/About line 1 of notes\.html:.*<img src=x.*Remove this/s)
  await expect(button(panel, 'Merge…')).toBeDisabled()
  release()
  await expect(transcript(page)).toContainText('Noted.')
  expect(JSON.stringify(treeline.model.requests.at(-1))).not.toContain('export function price')

  await button(panel, 'Merge…').click()
  await expectAccessible(page)
  await button(page.getByRole('dialog', { name: 'Merge into main?' }), 'Merge').click()
  await expect(panel).toContainText('Merged into main')
  expect(await readFile(join(treeline.project, 'src/price.ts'), 'utf8')).toContain('net * 1.2')

  await send(page, 'One more thing')
  await expect(file('later.txt')).toBeVisible()
  await button(panel, 'Discard…').click()
  await button(page.getByRole('dialog'), 'Discard').click()
  await expect(panel).toContainText('refs/treeline/discarded/tax-')

  await page.reload()
  await row(page, 'Fix the tax').click()
  await composer(page).fill('/')
  await expect(page.getByRole('option', { name: 'release' })).toBeVisible()
  await expect(page.getByRole('alert')).toHaveCount(0)
  await expect((await openNewSession(page)).getByLabel('Folder')).toHaveValue(treeline.project)
})

test('work is ready to review from the first paint, and a merge that hangs can be cancelled', async ({
  page,
  open,
}) => {
  const treeline = await open({
    files: { '.gitattributes': '*.bin filter=slow\n' },
    scenes: { Draw: [call('Bash', { command: 'echo staged > a.bin; git add .; echo final > a.bin' })] },
  })
  const git = (...args: string[]) =>
    execa('git', args, { cwd: treeline.project, env: treeline.env, extendEnv: false })
  await treeline.run('Draw', { worktree: true, permissionMode: 'bypassPermissions' })
  await page.addInitScript(() => {
    new MutationObserver(() => {
      const tree = document.querySelector('[role=tree]')?.textContent ?? ''
      if (tree.includes('Draw')) sessionStorage.firstTree ??= tree
    }).observe(document, { childList: true, subtree: true })
  })
  await page.reload()
  await row(page, 'Draw').click()
  expect(await page.evaluate(() => sessionStorage.firstTree)).toContain('Ready to review')

  await git('config', 'filter.slow.smudge', 'touch ../held; sleep 600')
  await page.getByRole('tab', { name: 'Changes' }).click()
  const dialog = page.getByRole('dialog', { name: 'Merge into main?' })
  await button(page, 'Merge…').click()
  await button(dialog, 'Merge').click()
  await expect.poll(() => existsSync(join(treeline.root, 'held'))).toBe(true)
  await button(dialog, 'Cancel').click()
  await git('config', '--unset', 'filter.slow.smudge')
  await button(page, 'Merge…').click()
  await button(dialog, 'Merge').click()
  await expect(page.getByRole('tabpanel', { name: 'Changes' })).toContainText(
    /Merged into main.*refs\/treeline\/saved/,
  )
})

test('a second session in a repository defaults to a worktree, which opens in the user’s editor and terminal', async ({
  page,
  open,
}) => {
  const record = (file: string) => `node -e "fs.writeFileSync('${file}', process.argv.slice(1).join())"`
  const treeline = await open({
    settings: { editorCommand: record('editor.log'), terminalCommand: record('terminal.log') },
    scenes: { Busy: [{ text: 'Working', hold: FOREVER }] },
  })
  await treeline.start('Busy')
  const form = await openNewSession(page)
  await expect(form.getByLabel('Work in a new git worktree')).toBeChecked()
  // What that choice leaves out must be in sight, however short the window is.
  await page.setViewportSize({ width: 900, height: 600 })
  await expect(form.getByText('starts without your uncommitted changes')).toBeInViewport({ ratio: 1 })
  await form.getByLabel('Prompt').fill('Second')
  // In one task, so that nothing is known yet of the folder as it is now spelled.
  await form.getByLabel('Folder').evaluate((input: HTMLInputElement) => {
    input.focus()
    input.setSelectionRange(input.value.length, input.value.length)
    document.execCommand('insertText', false, '/../project')
    input.form!.requestSubmit()
  })
  await form.waitFor({ state: 'hidden' })
  const [second] = await treeline.client.call('sessions.list', {})
  await treeline.settled(second!.id)
  const worktree = (await treeline.tree(second!.id))[0]!.worktree!
  expect(worktree).toContain('.claude/worktrees/session-')

  const logged = (file: string) => () => readFile(join(worktree, file), 'utf8').catch(() => null)
  await page.setViewportSize({ width: 1440, height: 900 })
  await page.getByRole('tab', { name: 'Changes' }).click()
  await button(page, 'Open in editor').click()
  await expect.poll(logged('editor.log')).toBe(worktree)
  await button(page, 'Open in terminal').click()
  await expect.poll(logged('terminal.log')).toBe('')
})
