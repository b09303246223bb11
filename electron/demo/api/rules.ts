import { effortFor, findModel, type ModelTable } from '#shared/models'
import { Rejection } from './errors'
import { sum, type Part } from './prompt'
import { isThinking, isToolResult, isToolUse, type Message, type MessagesRequest } from './request'

/** Throws what the API would answer to a well-formed request that breaks one of its rules. */
export function checkRequest(request: MessagesRequest, parts: Part[], models: ModelTable): void {
  checkModel(request, parts, models)
  if (new Set(request.tools.map(({ name }) => name)).size < request.tools.length) {
    throw new Rejection('tools: Tool names must be unique')
  }
  checkRoles(request.messages)
  checkPairing(request.messages)
}

function checkModel(request: MessagesRequest, parts: Part[], models: ModelTable): void {
  const { model: id, max_tokens, thinking } = request
  const model = findModel(id, models)
  if (!model || model.isRetired) throw new Rejection(`model: ${id}`, 404)
  if (max_tokens > model.maxOutputTokens) {
    throw new Rejection(`max_tokens: ${id} allows at most ${model.maxOutputTokens} output tokens`)
  }
  const tokens = sum(parts.map((part) => part.tokens))
  if (tokens > model.contextTokens) {
    throw new Rejection(`prompt is too long: ${tokens} tokens > ${model.contextTokens} maximum`)
  }
  const effort = request.output_config?.effort
  if (effort && effortFor(model, effort) !== effort) {
    throw new Rejection(`output_config.effort: ${id} does not support the effort level ${effort}`)
  }
  if (thinking?.type === 'adaptive' && !model.adaptive) {
    throw new Rejection(`thinking.type: ${id} does not support adaptive thinking`)
  }
  if (
    thinking?.type === 'enabled' &&
    (model.adaptive || (thinking.budget_tokens ?? Infinity) >= max_tokens)
  ) {
    throw new Rejection(`thinking.type: "enabled" needs an older model and a budget below max_tokens`)
  }
  const mayNotThink = !model.adaptive || (model.alias === 'haiku' && effort !== 'xhigh' && effort !== 'max')
  if (thinking?.type === 'disabled' && !mayNotThink) {
    throw new Rejection(`thinking.type: thinking cannot be disabled for ${id} at this effort`)
  }
}

function checkRoles(messages: Message[]): void {
  for (const [index, { role, content }] of messages.entries()) {
    const before = messages[index - 1]?.role
    const after = messages[index + 1]?.role
    if (role === 'system' && (before === undefined || before === 'assistant' || after === 'user')) {
      reject(index, 'a system message must follow a user message, and cannot come right before one')
    }
    if (role === 'assistant' && !after && !content.some(({ type }) => type === 'server_tool_use')) {
      reject(
        index,
        'assistant prefill is not supported; only a turn paused in `server_tool_use` may come last',
      )
    }
    if (content.slice(-1).some(isThinking)) reject(index, 'a message cannot end in thinking')
    const misplaced = content.find((block) =>
      isToolResult(block) || block.type === 'document'
        ? role !== 'user'
        : (isToolUse(block) || isThinking(block)) && role !== 'assistant',
    )
    if (misplaced) reject(index, `\`${misplaced.type}\` blocks cannot be in ${role} messages`)
  }
}

function checkPairing(messages: Message[]): void {
  const seen = new Set<string>()
  const open = new Set<string>()
  const requireAnswered = (index: number): void => {
    if (open.size === 0) return
    const ids = [...open].join(', ')
    reject(index, `\`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${ids}`)
  }

  for (const [index, { role, content }] of messages.entries()) {
    const startsTurn = role !== messages[index - 1]?.role
    if (startsTurn && role !== 'user') requireAnswered(index)
    for (const block of content) {
      if (isToolUse(block)) {
        if (seen.has(block.id)) reject(index, `\`tool_use\` ids must be unique: ${block.id}`)
        seen.add(block.id)
        open.add(block.id)
      } else if (isToolResult(block)) {
        if (!open.delete(block.tool_use_id)) {
          reject(
            index,
            `\`tool_result\` answers no open \`tool_use\` of the message before: ${block.tool_use_id}`,
          )
        }
      } else if (role === 'user') {
        requireAnswered(index)
      }
    }
  }
  requireAnswered(messages.length - 1)
}

function reject(index: number, message: string): never {
  throw new Rejection(`messages.${index}: ${message}`)
}
