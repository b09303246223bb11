import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, type Locator } from '@playwright/test'
import sharp from 'sharp'
import { say } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { button, composer, openNewSession, row, transcript } from './window'

const image = (width: number, height: number) =>
  sharp({ create: { width, height, channels: 3, background: 'teal' } })
    .png()
    .toBuffer()

const file = (name: string, content: string | Buffer, mimeType = 'application/octet-stream') => ({
  name,
  mimeType,
  buffer: Buffer.from(content),
})

async function give(
  target: Locator,
  how: 'paste' | 'drop',
  { name, mimeType, buffer }: ReturnType<typeof file>,
) {
  await target.evaluate(
    (element, { how, name, type, base64 }) => {
      const data = new DataTransfer()
      const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))
      data.items.add(new File([bytes], name, { type }))
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data }
      element.dispatchEvent(how === 'paste' ? new ClipboardEvent(how, init) : new DragEvent(how, init))
    },
    { how, name, type: mimeType, base64: buffer.toString('base64') },
  )
}

test('pasted, dropped and chosen files survive switching, and reach the model', async ({ page, open }) => {
  const treeline = await open({ scenes: { First: [say('Ready.'), say('Seen.')] } })
  await treeline.run('First')
  await treeline.run('Second')
  await row(page, 'First').click()
  await composer(page).fill('What is wrong here?')
  await give(composer(page), 'paste', file('shot.png', await image(2400, 600), 'image/png'))
  const attached = page.getByRole('list', { name: 'Attachments' }).getByRole('listitem')
  await expect(attached).toHaveCount(1)
  await give(composer(page), 'drop', file('메모.ts', '\ufeffconst a = "한"\r\nconst b = 2', 'video/mp2t'))
  await expect(attached).toHaveCount(2)
  const choosing = page.waitForEvent('filechooser')
  await button(page, 'Attach files').click()
  await (await choosing).setFiles(file('extra.txt', 'Unwanted'))
  await button(page, 'Remove extra.txt').click()

  await row(page, 'Second').click()
  await expect(attached).toHaveCount(0)
  await row(page, 'First').click()
  await expect(attached).toContainText(['shot.png', '메모.ts'])
  await expectAccessible(page)
  await composer(page).press('Enter')
  await expect(transcript(page)).toContainText('Seen.')
  await expect(attached).toHaveCount(0)

  const [typed, picture, text] = treeline.model.requests.at(-1)!.messages.at(-1)!.content as any[]
  expect(typed.text).toBe('What is wrong here?')
  expect(await sharp(Buffer.from(picture.source.data, 'base64')).metadata()).toMatchObject({
    width: 2000,
    height: 500,
  })
  expect(text.text).toBe('<attached-file name="메모.ts">\nconst a = "한"\nconst b = 2\n</attached-file>')

  await button(transcript(page), '메모.ts').click()
  await expect(transcript(page).locator('pre')).toHaveText('const a = "한"\nconst b = 2')
  await button(transcript(page), 'shot.png').click()
  await expect(page.getByRole('dialog', { name: 'shot.png' })).toBeVisible()
  await expectAccessible(page)
})

test('a new session takes files, and says why it refuses one', async ({ page, open }) => {
  const treeline = await open()
  const form = await openNewSession(page)
  // From the disk, since Playwright takes seconds to hand 20 MB to a page.
  const choose = async (...files: ReturnType<typeof file>[]) => {
    for (const { name, buffer } of files) await writeFile(join(treeline.home, name), buffer)
    await form.locator('input[type=file]').setInputFiles(files.map(({ name }) => join(treeline.home, name)))
  }
  await choose(
    file('paper.pdf', Buffer.from([0x25, 0x50, 0xff, 0x00])),
    file('latin.txt', Buffer.from('café', 'latin1')),
    file('long.log', '한'.repeat(90_000)),
    file('empty.txt', ''),
    file('broken.png', 'no picture'),
    file('huge.png', Buffer.alloc(20_000_001)),
    file('fine.png', await image(8, 8)),
  )
  await expect(form.getByRole('alert')).toContainText([
    'paper.pdf is neither UTF-8 text nor',
    'latin.txt is neither UTF-8 text nor',
    'long.log is over 250 kB',
    'empty.txt is empty',
    'broken.png is damaged',
    'huge.png would take the message over 20 MB',
  ])
  await choose(
    ...Array.from({ length: 12 }, (_, n) => file(`${n}.txt`, Buffer.from('\ufeffNote', 'utf16le'))),
  )
  await expect(form.getByRole('alert')).toHaveText('A message may have up to 10 attachments.')

  await form.getByLabel('Prompt').fill('Read these')
  await form.getByLabel('Folder').fill(treeline.project)
  await button(form, 'Start session').click()
  await expect(transcript(page).getByAltText('fine.png')).toHaveJSProperty('naturalWidth', 8)
  await expect(transcript(page).getByRole('button', { name: /\.txt$/ })).toHaveCount(9)

  const [{ id }] = (await treeline.client.call('sessions.list', {})) as any
  const attachments = [{ kind: 'image' as const, name: 'fake.png', data: 'AAAA' }]
  const sendWith = (text: string) => treeline.client.call('agents.send', { id, text, attachments })
  await expect(sendWith('')).rejects.toThrow('fake.png cannot be attached')
  await expect(sendWith('/compact')).rejects.toThrow('takes no attachments')
})
