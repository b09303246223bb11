import { expect } from '@playwright/test'
import { say } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { button, card, transcript } from './window'

test('a billing error pauses with its remedy, and one click resumes every session', async ({
  page,
  open,
}) => {
  let isPaid = false
  const treeline = await open({
    script: () => (isPaid ? say('Back at work.') : { error: { status: 402, message: 'Payment failed.' } }),
  })
  const sessions = [await treeline.run('Move billing'), await treeline.run('Fix the export')]
  const banner = page.getByRole('status').filter({ hasText: 'Add credit' })
  await expect(banner).toContainText('The account has a billing problem')
  await expect(card(page, 'The account has a billing problem')).toContainText('Payment failed.')
  await expectAccessible(page)

  isPaid = true
  await button(banner, 'Resume paused sessions').click()
  await expect(banner).toBeHidden()
  for (const { id } of sessions) expect((await treeline.settled(id)).state).toBe('completed')
  await expect(transcript(page)).toContainText('Back at work.')
})
