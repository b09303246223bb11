import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { runChaos } from '#testing/chaos/chaos'
import { EFFECTS_FILE } from '#testing/chaos/workloads'

test(
  'the invariants hold while workers, supervisors and outside agents are killed under a mixed load',
  { timeout: 180_000 },
  async () => {
    const counts = await runChaos({ kills: 4, seed: 1 })
    // What a kill cuts short depends on the system's timing.
    const certain = Object.entries(counts).filter(([name]) => !name.endsWith('cut short'))
    expect(certain.filter(([, count]) => count === 0)).toEqual([])
  },
)

test('the checks notice a command that ran twice', async () => {
  const run = runChaos({
    kills: 1,
    seed: 1,
    onKill: (_count, { project }) => appendFileSync(join(project, EFFECTS_FILE), '<forks5.1>\n<forks5.1>\n'),
  })
  await expect(run).rejects.toThrow(/Bash <forks5.1> took effect [23] times/)
})
