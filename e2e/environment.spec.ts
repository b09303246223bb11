import { expect } from '@playwright/test'
import { resultsOf } from '#testing/probes'
import { call, say } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { button, card, send, transcript } from './window'

test.use({ spawned: true })

test('after a restart a session names the variables that it lacks, and can take the login shell’s', async ({
  page,
  open,
}) => {
  const treeline = await open({
    homeFiles: { '.bash_profile': 'export DATABASE_URL=local\n' },
    scenes: { Migrate: [say('Ready.'), call('Bash', { command: 'echo "$DATABASE_URL"' }), say('Migrated.')] },
  })
  const env = { DATABASE_URL: 'staging', AWS_SECRET_ACCESS_KEY: 'hush' }
  const { stdout } = await treeline.cli(['run', '--json', 'Migrate', '--allowedTools', 'Bash'], { env })
  await expect(transcript(page)).toContainText('Ready.')
  await treeline.restart({ kill: true })
  await send(page, 'Go ahead')

  const pause = card(page, 'Lacks some of its environment variables')
  await expect(pause).toContainText('AWS_SECRET_ACCESS_KEY, DATABASE_URL')
  await expectAccessible(page)
  await button(pause, 'Use my login shell’s values').click()
  await expect(transcript(page)).toContainText('Migrated.')
  expect(await resultsOf(treeline, JSON.parse(stdout).id)).toEqual([['ok', expect.stringContaining('local')]])
})
