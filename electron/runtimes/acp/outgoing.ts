import type { ContentBlock, InitializeResponse } from '@agentclientprotocol/sdk/unstable'
import { coded } from '#shared/language/coded'
import { notice, type EntryBody, type MessageEntry } from '#shared/transcript'

/** A message as the agent is sent it, and as the transcript records that. */
export function outgoing(
  message: MessageEntry,
  { agentCapabilities }: InitializeResponse,
  agent: string,
): { prompt: ContentBlock[]; entries: EntryBody[] } {
  const takesImages = agentCapabilities?.promptCapabilities?.image
  const prompt = message.content.flatMap((block): ContentBlock[] => {
    if (block.type === 'text') return [block]
    return takesImages ? [{ type: 'image', mimeType: block.source.media_type, data: block.source.data }] : []
  })
  const isCut = prompt.length < message.content.length
  return {
    prompt,
    entries: isCut ? [message, notice('warning', coded('acp.noImages', { agent }))] : [message],
  }
}
