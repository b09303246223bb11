import { hash } from 'node:crypto'
import { sortKeys } from '#shared/sorted'
import { Rejection } from './errors'
import { isThinking, isToolResult, type Block, type CacheMark, type MessagesRequest } from './request'

const BYTES_PER_TOKEN = 4
const IMAGE_TOKENS = 1500

/** A tool, a system block or a message's block: the unit of caching and of thinking's binding. */
export interface Part {
  /** Where it is in the request, for error messages. */
  path: string
  section: 'tools' | 'system' | 'messages'
  block: Block
  /** A hash of its role and content, which ignores key order and the cache mark. */
  digest: string
  tokens: number
  mark: CacheMark | undefined
}

/** A request in the order that the model reads it. */
export function partsOf({ tools, system, messages }: MessagesRequest): Part[] {
  return [
    ...tools.map((tool, index) => partOf('tools', [index], 'tool', { type: 'custom', ...tool })),
    ...system.map((block, index) => partOf('system', [index], 'prompt', block)),
    ...messages.flatMap(({ role, content }, turn) =>
      content.map((block, index) => partOf('messages', [turn, 'content', index], role, block)),
    ),
  ]
}

export function digestOf(...values: string[]): string {
  return hash('sha256', values.join('\n'), 'base64url')
}

/** An estimate that depends only on the content. */
export function tokensIn(block: Block): number {
  if (block.type === 'image') return IMAGE_TOKENS
  if (isToolResult(block) && Array.isArray(block.content)) return sum(block.content.map(tokensIn))
  const content = isThinking(block) || block.type === 'text' ? (block.thinking ?? block.text ?? '') : block
  return Math.ceil(Buffer.byteLength(JSON.stringify(content)) / BYTES_PER_TOKEN)
}

export function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0)
}

function partOf(section: Part['section'], place: (string | number)[], role: string, marked: Block): Part {
  const block = { ...marked, cache_control: undefined }
  return {
    path: [section, ...place].join('.'),
    section,
    block,
    digest: digestOf(role, JSON.stringify(block, sortKeys)),
    tokens: tokensIn(block),
    mark: marked.cache_control ?? undefined,
  }
}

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
