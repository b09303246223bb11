import { expect, type Locator, type Page } from '@playwright/test'
import { agentFile } from '#testing/probes'
import { call, calls, say } from '../electron/demo/script'
import { expectAccessible, FOREVER, test } from './fixture'
import { button, card, openNewSession, phrase, pick, row, selectedRow, stateIcon, transcript } from './window'

type Pair = [string, Record<string, unknown>]

const create = (subject: string, fields = {}): Pair => ['TaskCreate', { subject, ...fields }]
const team = [{ name: 'security' }, { name: 'docs' }]

const audit = {
  scenes: {
    'Audit the release': [
      calls(
        create('List the endpoints'),
        ['TaskUpdate', { taskId: 1, status: 'completed' }],
        create('Check token scopes', { owner: 'security', description: 'Every scope must be needed.' }),
        create('Write the notes', { owner: 'docs', blockedBy: [2] }),
      ),
      say('The team is at work.'),
    ],
    'Check token scopes': [
      calls(
        ['TaskUpdate', { taskId: 2, status: 'in_progress' }],
        ['SendMessage', { to: 'lead', message: 'Two scopes look **too wide**. <b>Both</b>' }],
      ),
      { text: 'Reading the scopes', hold: FOREVER },
    ],
  },
}

async function openTeamTab(page: Page): Promise<Record<'members' | 'tasks' | 'messages', Locator>> {
  await page.getByRole('tab', { name: 'Details' }).press('ArrowLeft')
  const part = (name: string) => page.getByRole('tabpanel', { name: 'Team' }).getByRole('region', { name })
  return { members: part('Members'), tasks: part('Tasks'), messages: part('Messages') }
}

const task = (tasks: Locator, subject: string) => tasks.getByRole('button', { name: subject })

test('a team starts from a goal and a roster', async ({ page, open }) => {
  const treeline = await open({ homeFiles: agentFile('auditor') })
  const form = await openNewSession(page)
  await form.getByLabel('Folder').fill(treeline.project)
  for (const name of ['ada', 'spare', 'ADA']) {
    await button(form, 'Add teammate').click()
    await page.keyboard.type(name)
  }
  await button(form, 'Remove teammate 2').click()
  await form.getByLabel('Goal').fill('Audit the release')
  await pick(form.getByLabel('Agent type of teammate 1'), 'auditor')
  await pick(form.getByLabel('Model of teammate 1'), 'Opus 5.6')
  await button(form, 'Start team').click()
  await expect(form.getByLabel('Name of teammate 2')).toHaveAccessibleDescription(
    'Another teammate has this name.',
  )
  await expectAccessible(page)

  await form.getByLabel('Name of teammate 2').fill('bob')
  await button(form, 'Start team').click()
  await expect(selectedRow(page)).toContainText('team')
  const [session] = await treeline.client.call('sessions.list', {})
  expect((await treeline.tree(session!.id)).slice(1)).toMatchObject([
    { name: 'ada', type: 'auditor', model: 'claude-opus-5-6' },
    { name: 'bob', kind: 'teammate' },
  ])
})

test('the tree, the transcript and the Team tab show a team at work', async ({ page, open }) => {
  const treeline = await open(audit)
  await treeline.start('Audit the release', { team })
  await expect(selectedRow(page)).toContainText('team · 1 of 3 tasks')
  await expect(row(page, 'docs')).toHaveAttribute('aria-level', '2')
  await expect(row(page, 'docs')).toHaveText(/^docsteammateWaiting for task 2/)
  await expect(stateIcon(row(page, 'docs'), 'Idle')).toBeVisible()
  await expect(transcript(page)).toContainText('Complete task #1')
  await expect(
    transcript(page).getByRole('article').filter({ hasText: 'Message from security' }),
  ).toContainText('Two scopes look too wide. <b>Both</b>')

  const { members, tasks, messages } = await openTeamTab(page)
  await expect(tasks.getByRole('heading', { level: 4 })).toHaveText([
    'In progress 1',
    'Blocked 1',
    'Completed 1',
  ])
  await expect(task(tasks, 'Write the notes')).toContainText('after #2docs')
  await expect(messages.getByRole('article')).toContainText('Two scopes look too wide. <b>Both</b>')
  await expect(messages.locator('.markdown strong')).toHaveText('too wide')
  await task(tasks, 'Check token scopes').click()
  await expectAccessible(page)

  await members.getByRole('button', { name: 'security' }).click()
  await expect(transcript(page)).toContainText('Message to lead')
  await expect(button(page, 'Interrupt')).toBeVisible()
  await expect(button(page, phrase('Send to background'))).toBeHidden()

  await pick(messages.getByLabel('Recipient'), 'To docs')
  await page.keyboard.type('/model opus\n')
  await expect(messages.getByRole('alert')).toContainText('Only the lead’s model can be changed.')
  await messages.getByRole('textbox').fill('/shorten')
  await page.keyboard.press('Enter')
  await expect(messages.getByRole('alert')).toContainText('no command or skill /shorten')
  await messages.getByRole('textbox').fill('Keep it short')
  await page.getByRole('tab', { name: 'Details' }).click()
  await openTeamTab(page)
  await messages.getByRole('textbox').press('Enter')
  await expect(messages.getByRole('article').last()).toHaveText(/^Youdocs.*Keep it short$/)
  await button(messages, 'docs').click()
  await expect(transcript(page)).toContainText('Keep it short')
})

test('the user adds, reassigns, unblocks, completes and deletes a task', async ({ page, open }) => {
  const treeline = await open(audit)
  await treeline.start('Audit the release', { team })
  const { tasks } = await openTeamTab(page)
  await expect(tasks).toContainText('In progress 1')

  await button(tasks, 'Add task').click()
  const form = page.getByRole('dialog', { name: 'New task' })
  await form.getByLabel('Blocked by').fill('#2, 9')
  await button(form, 'Add task').click()
  await expect(form.getByLabel('Subject')).toHaveAccessibleDescription('The task needs a subject.')
  await expect(form.getByLabel('Blocked by')).toHaveAccessibleDescription('There is no task #9.')
  await expectAccessible(page)
  await form.getByLabel('Subject').fill('Tag the build')
  await form.getByLabel('Description').fill('Sign the tag.')
  await pick(form.getByLabel('Owner'), 'docs')
  await form.getByLabel('Blocked by').fill('#2')
  await button(form, 'Add task').click()

  const added = task(tasks, 'Tag the build')
  await expect(added).toContainText('after #2docs')
  await added.click()
  await expect(tasks).toContainText('Sign the tag.')
  await pick(tasks.getByLabel('Owner'), 'security')
  await button(tasks, 'Reassign').click()
  await expect(added).toContainText('security')
  await button(tasks, 'Complete').click()
  await expect(tasks.getByRole('alert')).toContainText('#2')
  await button(tasks, 'Stop waiting for #2').click()
  await expect(stateIcon(added, 'Ready')).toBeVisible()

  const question = page.getByRole('dialog', { name: 'Delete task #4?' })
  await button(tasks, 'Delete').click()
  await expectAccessible(page)
  await page.keyboard.press('Enter')
  await expect(question).toBeHidden()
  await button(tasks, 'Delete').click()
  await button(question, 'Delete task').click()
  await expect(added).toBeHidden()

  await task(tasks, 'Check token scopes').click()
  await button(tasks, 'Complete').click()
  await expect(stateIcon(task(tasks, 'Check token scopes'), 'Completed')).toBeVisible()
  await expect(stateIcon(task(tasks, 'Write the notes'), 'Ready')).toBeVisible()
})

test('a board of 200 tasks can be filtered, and leaves the messages in sight', async ({ page, open }) => {
  const chores = Array.from({ length: 200 }, (_, index) => create(`Chore ${index + 1}`))
  const treeline = await open({ scenes: { Tidy: [calls(...chores)] } })
  await treeline.run('Tidy up', { team })
  const { tasks, messages } = await openTeamTab(page)
  await expect(task(tasks, 'Chore')).toHaveCount(200)
  await expect(messages.getByRole('textbox')).toBeInViewport()
  await tasks.getByLabel('Filter tasks').fill('chore 187')
  await expect(task(tasks, 'Chore')).toHaveText([/Chore 187/])
})

test('a stalled team asks at the end of the lead’s transcript and in the inbox', async ({ page, open }) => {
  const treeline = await open({
    scenes: {
      Tidy: [call(...create('Sweep')), say('Planned.'), call('TaskUpdate', { taskId: 1, status: 'deleted' })],
    },
  })
  await treeline.run('Tidy up', { team })
  await expect(transcript(page)).toHaveText(/Planned\..*Everyone on the team is idle/)
  await page.getByRole('button', { name: 'Inbox 1' }).click()
  const question = card(page, 'A question for you')
  await question.getByLabel('Delete the open tasks').check()
  await button(question, 'Answer').click()
  await expect(page.getByText('Nothing needs you')).toBeVisible()
})
