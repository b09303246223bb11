import type Anthropic from '@anthropic-ai/sdk'
import { z } from 'zod'
import { coded } from '#shared/language/coded'
import { textBlock } from '#shared/transcript'
import type { ModelClient } from '../model/model-client'
import type { Tool, ToolOutput } from './tool'

const MAX_SEARCHES = 5
const MAX_PAUSES = 3
const PROMPT =
  'Search the web for the query that you are given. Report the facts that bear on it, briefly, each with the address of its source.'

const input = z
  .object({
    query: z.string().trim().min(2),
    allowed_domains: z.array(z.string()).optional().describe('Search only these sites.'),
    blocked_domains: z.array(z.string()).optional().describe('Never these sites.'),
  })
  .refine(
    (search) => !search.allowed_domains?.length || !search.blocked_domains?.length,
    'Give allowed_domains or blocked_domains, not both.',
  )

/** The API's server tool, used in a request of its own so that each search first passes the gate. */
export function webSearchTool(model: ModelClient): Tool<z.infer<typeof input>> {
  return {
    name: 'WebSearch',
    description:
      'Searches the web, and gives a summary with its sources. Use it for what is too recent or too specific to know, and WebFetch to read a source in full.',
    input,
    concurrent: true,
    async run({ query, allowed_domains, blocked_domains }) {
      const search: Anthropic.WebSearchTool20260318 = {
        type: 'web_search_20260318',
        name: 'web_search',
        max_uses: MAX_SEARCHES,
        allowed_callers: ['direct'],
        ...(allowed_domains?.length && { allowed_domains }),
        ...(blocked_domains?.length && { blocked_domains }),
      }
      const startedAt = Date.now()
      const content = await searchWith(model, search, query)
      return summarise(content, { query, durationSeconds: (Date.now() - startedAt) / 1000 })
    },
  }
}

/** The API may pause a long search, and goes on when it is sent what there is so far. */
async function searchWith(
  model: ModelClient,
  search: Anthropic.WebSearchTool20260318,
  query: string,
): Promise<Anthropic.ContentBlock[]> {
  const content: Anthropic.ContentBlock[] = []
  for (let pauses = 0; pauses <= MAX_PAUSES; pauses++) {
    const answer = await model.sideRequest({}, ({ modelId }) => ({
      model: modelId,
      max_tokens: 8000,
      system: PROMPT,
      tools: [search],
      messages: [
        { role: 'user', content: query },
        ...(content.length > 0 ? [{ role: 'assistant', content } as const] : []),
      ],
    }))
    if (answer.stopReason === 'refusal') throw new Error('The model refused to make this search.')
    content.push(...answer.content)
    if (answer.stopReason !== 'pause_turn') break
  }
  return content
}

function summarise(content: Anthropic.ContentBlock[], response: object): ToolOutput {
  const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('')
  const searches = content.filter((block) => block.type === 'web_search_tool_result')
  // Without a search, the text is only from the model's memory.
  if (searches.length === 0)
    throw new Error('No search was made. Reword the query, or this API may not offer searches.')
  const results = searches.map(({ tool_use_id, content: found }) => ({
    tool_use_id,
    content: Array.isArray(found) ? found.map(({ title, url }) => ({ title, url })) : [],
  }))
  const sources = new Set(
    results.flatMap((each) => each.content.map(({ title, url }) => `- ${title}: ${url}`)),
  )
  const errors = searches.flatMap(({ content: found }) => (Array.isArray(found) ? [] : [found.error_code]))
  if (sources.size === 0 && errors.length > 0) throw new Error(`The search failed: ${errors.join(', ')}.`)
  const listing = sources.size > 0 ? ['Sources:', ...sources].join('\n') : 'The search found no sources.'
  return {
    content: [textBlock(`${text}\n\n${listing}`.trim())],
    summary: coded('summary.sources', { count: sources.size }),
    response: { ...response, results: [...results, text], searchCount: searches.length },
  }
}
