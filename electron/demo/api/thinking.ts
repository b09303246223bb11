import { Rejection } from './errors'
import { digestOf, type Part } from './prompt'
import { isThinking } from './request'

/** Signs the thinking text of the next reply. */
export type Signer = (thinking: string) => string

/**
 * Checks each thinking block against what precedes it. A signature names its text, everything before it but
 * thinking, and the thinking block before it. The last is not asked of the first block present, so the oldest,
 * the newest or all of them may be left out, but none from the middle.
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
