import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { entriesOf, fileIn, heard, held, nextItem, requestsOf } from '#testing/probes'
import type { TestTreeline } from '#testing/treeline'
import { startTreeline } from '#testing/vitest'
import { attempts, call, say } from '../../electron/demo/script'

const NEVER = new Promise(() => undefined)

const pageOf = (treeline: TestTreeline, id: string) => treeline.client.call('transcript.read', { id })

test('a reply that is interrupted or stopped is kept, and the model reads how far it got', async () => {
  const treeline = await startTreeline({
    scenes: {
      GO: [
        { thinking: 'Where to begin', text: 'First, drop the table', hold: NEVER },
        { text: 'Second thoughts', hold: NEVER },
      ],
    },
  })
  const { id } = await treeline.start('GO')
  const streamed = async () => (await pageOf(treeline, id)).draft?.text
  await expect.poll(streamed).toBe('First, drop the table')
  await treeline.client.call('agents.interrupt', { id })
  await treeline.client.call('agents.send', { id, text: 'Not that' })
  await expect.poll(streamed).toBe('Second thoughts')
  await treeline.client.call('agents.stop', { id })
  await treeline.restart()

  expect(await entriesOf(treeline, id, 'reply')).toMatchObject([
    { content: [{ text: 'First, drop the table' }], cutShort: { thinking: 'Where to begin' } },
    { content: [{ text: 'Second thoughts' }], cutShort: {} },
  ])
  expect(requestsOf(treeline, 'GO')[1]!.messages.slice(1)).toMatchObject([
    { role: 'assistant', content: [{ type: 'text', text: 'First, drop the table' }] },
    { role: 'user', content: [{ text: expect.stringContaining('cut short') }, { text: 'Not that' }] },
  ])
})

test('a message that is queued at a stop goes only when it is sent again', async () => {
  const stuck = held(say('never'))
  const treeline = await startTreeline({ scenes: { GO: [attempts(stuck.step, say('Resumed.'))] } })
  const { id } = await treeline.start('GO')
  await stuck.reached
  const attachments = [{ kind: 'text', name: 'a.txt', text: 'A\nB' } as const]
  await treeline.client.call('agents.send', { id, text: 'Drop the table', attachments })
  await treeline.client.call('agents.stop', { id })
  await treeline.client.call('agents.send', { id, text: 'Only look' })
  await treeline.settled(id)
  expect(JSON.stringify(treeline.model.requests)).not.toContain('Drop the table')
  expect((await treeline.cli(['logs', id])).stdout).toContain('Not sent: 1 queued message.')

  const { pending, queued } = await pageOf(treeline, id)
  expect([pending, queued]).toMatchObject([[{ text: 'Drop the table', status: 'unsent' }], []])
  const message = { id, messageId: pending[0]!.id }
  expect(await treeline.client.call('messages.attachments', message)).toEqual(attachments)
  await treeline.client.call('messages.resend', message)
  await treeline.settled(id)
  expect(heard(treeline, 'GO')).toMatch(/^Drop the table.*A\nB/s)
  await expect(treeline.client.call('messages.withdraw', message)).rejects.toThrow('read or withdrawn')
  expect(await treeline.client.call('messages.recent', { id })).toEqual(['Drop the table', 'Only look', 'GO'])
})

test('a message that is withdrawn while its hook runs is not delivered', async () => {
  const command = 'grep -q Oops || exit 0; touch hooked; until [ -e release ]; do sleep 0.02; done'
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command }] }] }
  const treeline = await startTreeline({ homeFiles: { '.claude/settings.json': JSON.stringify({ hooks }) } })
  const { id } = await treeline.run('GO')
  await treeline.client.call('agents.send', { id, text: 'Oops' })
  await expect.poll(() => fileIn(treeline, 'hooked')).toBe('')
  await treeline.client.call('messages.withdraw', {
    id,
    messageId: (await pageOf(treeline, id)).pending[0]!.id,
  })
  await writeFile(join(treeline.project, 'release'), '')
  expect((await treeline.settled(id)).state).toBe('completed')
  expect(treeline.model.requests).toHaveLength(1)
})

test('a queued message can become the answer, and stays queued if that fails', async () => {
  const options = ['Red', 'Blue'].map((label) => ({ label, description: '' }))
  const treeline = await startTreeline({
    scenes: {
      GO: [
        call('Write', { file_path: 'made', content: '' }),
        call('AskUserQuestion', { questions: [{ question: 'Which?', header: '', options }] }),
      ],
    },
  })
  const { id } = await treeline.run('GO')
  const prompt = await nextItem(treeline, 'permission')
  await treeline.client.call('inbox.allow', { id: prompt.id })
  const question = await nextItem(treeline, 'question')
  expect((await treeline.cli(['send', id, 'Green'])).stdout).toContain(
    `treeline answer ${question.id.slice(0, 8)}`,
  )
  const message = { id, messageId: (await pageOf(treeline, id)).pending[0]!.id }
  await expect(treeline.client.call('messages.answer', { ...message, itemId: prompt.id })).rejects.toThrow(
    'settled',
  )
  await treeline.client.call('messages.answer', { ...message, itemId: question.id })
  await treeline.settled(id)
  expect(heard(treeline, 'GO')).toBe('The user answered.\n\nWhich?\nGreen')
})

test('a cleared agent goes on from nothing, and must read a file again before it changes it', async () => {
  const treeline = await startTreeline({
    files: { 'a.txt': 'old' },
    scenes: {
      GO: [call('Read', { file_path: 'a.txt' })],
      NEXT: [call('Write', { file_path: 'a.txt', content: 'new' })],
    },
  })
  const { id } = await treeline.run('GO', { permissionMode: 'acceptEdits' })
  await treeline.client.call('agents.clear', { id })
  await treeline.client.call('agents.send', { id, text: 'NEXT' })
  await treeline.settled(id)
  expect(requestsOf(treeline, 'NEXT')[0]!.messages).toMatchObject([{ content: [{ text: 'NEXT' }] }])
  expect(fileIn(treeline, 'a.txt')).toBe('old')
  expect(await entriesOf(treeline, id, 'message')).toHaveLength(2)
})

test('files are found by any part of their path, in any case or Unicode form, less the ignored', async () => {
  const paths = [
    'src/Cart.ts',
    'src/cart/index.ts',
    'a-cart.md',
    'dist/cart.js',
    '회의 기록.md'.normalize('NFD'),
  ]
  const treeline = await startTreeline({
    files: { '.gitignore': 'dist\r\n', ...Object.fromEntries(paths.map((path) => [path, 'x'])) },
  })
  const find = (query: string) => treeline.client.call('folders.findFiles', { path: treeline.project, query })
  expect(await find('CART')).toEqual(['src/Cart.ts', 'a-cart.md', 'src/cart/index.ts'])
  expect(await find('기록')).toEqual([paths[4]])
  expect(await find('HEAD')).toEqual([])
})
