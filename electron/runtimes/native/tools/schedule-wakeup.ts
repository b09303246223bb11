import { z } from 'zod'
import { coded } from '#shared/language/coded'
import { textBlock } from '#shared/transcript'
import type { NativeHost } from '../../native-host'
import type { Tool } from './tool'

const MAX_DELAY_SECONDS = 24 * 60 * 60

const input = z.object({
  delaySeconds: z.number().min(1).max(MAX_DELAY_SECONDS),
  reason: z.string().optional().describe('What you are waiting for.'),
  prompt: z.string().optional().describe('What to be told when you wake.'),
})

export function scheduleWakeupTool(host: Pick<NativeHost, 'scheduleWakeUp'>): Tool<z.infer<typeof input>> {
  return {
    name: 'ScheduleWakeup',
    description:
      'Has Treeline send you a message after a delay; end your turn to wait for it. Use it to check on something outside this session, such as a CI run. Subagents and background commands wake you by themselves.',
    input,
    concurrent: false,
    async run({ delaySeconds, reason, prompt }) {
      const text = coded('told.wakeUp', { note: [reason, prompt].filter(Boolean).join('\n') })
      await host.scheduleWakeUp(Math.round(Date.now() + delaySeconds * 1000), text)
      return {
        content: [textBlock(`You will be woken in ${delaySeconds} seconds.`)],
        summary: coded('summary.delay', { seconds: delaySeconds }),
      }
    },
  }
}
