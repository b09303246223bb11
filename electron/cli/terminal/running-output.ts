import type { Client } from '#shared/client'
import { patched, type Output } from '#shared/commands'
import { outputSpans } from '../format/commands'
import { showFooter, styled } from '../output'

const SHOWN_LINES = 10

/** Keeps the last lines of a running command at the foot of a terminal. The client must follow that transcript. */
export async function showRunningOutput(
  client: Client,
  id: string,
  isPaused = (): boolean => false,
): Promise<void> {
  if (!process.stdout.isTTY) return
  const page = await client.call('transcript.read', { id, limit: 1 })
  const outputs = new Map<string, Output>(Object.entries({ ...page.outputs }))
  const show = (): void => {
    const lines = [...outputs.values()].at(-1)?.lines.slice(-SHOWN_LINES) ?? []
    if (!isPaused()) showFooter(lines.map((line) => [styled('dim', '    │ '), ...outputSpans(line)]))
  }
  client.on('output', ({ callId, patch }) => {
    outputs.set(callId, patched(outputs.get(callId), patch))
    show()
  })
  client.on('entries', ({ entries }) => {
    for (const entry of entries) if (entry.kind === 'result' && outputs.delete(entry.callId)) show()
  })
  show()
}
