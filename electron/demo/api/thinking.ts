import { Rejection } from './errors'
import { digestOf, type Part } from './prompt'
import { isThinking } from './request'

/** Signs the thinking text of the next reply. */
export type Signer = (thinking: string) => string

/**
 * Checks each thinking block's signature, which has three digests: of the block's text, of the conversation
 * before it without thinking, and of the previous thinking block. The first block in a request is spared the
 * third check. So a client may drop the oldest blocks, the newest or all, but none from the middle.
 */
export function verifyThinking(parts: Part[]): Signer {
  let conversation = ''
  let previous = ''
  for (const { path, block, digest } of parts) {
    if (block.type === 'thinking') {
      const [signedText, signedConversation, signedPrevious] = String(block.signature).split('.')
      if (signedText !== digestOf(String(block.thinking))) {
        throw new Rejection(`${path}: Invalid \`signature\` in \`thinking\` block`)
      }
      if (signedConversation !== conversation || (previous !== '' && signedPrevious !== previous)) {
        throw new Rejection(`${path}: This \`thinking\` block is bound to a different conversation`)
      }
    }
    if (isThinking(block)) previous = digest
    else conversation = digestOf(conversation, digest)
  }
  return (thinking) => [digestOf(thinking), conversation, previous].join('.')
}
