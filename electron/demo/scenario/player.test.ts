import { expect, test } from 'vitest'
import { parseRequest } from '../api/request'
import { turnOf } from '../script'
import { playScripts } from './player'
import { agentCall, type Lead, type Subagent } from './agent-script'

const scout: Subagent = {
  type: 'Explore',
  description: 'Count trees',
  task: 'Count the trees.',
  steps: [],
  success: 'Nine trees.',
  failure: 'I lost count.',
}
const lead: Lead = {
  session: {},
  instant: true,
  task: 'Survey the wood.',
  steps: [{ subagents: [scout] }],
  success: 'The survey is done.',
  failure: 'The survey failed.',
}

/** The lead's next reply, given what its call to the scout returned and what was said afterwards. */
async function replyAfter(result: object, ...later: [role: string, content: string][]) {
  const messages = [
    { role: 'user', content: lead.task },
    { role: 'assistant', content: [{ type: 'tool_use', id: 'a', ...agentCall(scout) }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', ...result }] },
    ...later.map(([role, content]) => ({ role, content })),
  ]
  const request = parseRequest({ model: 'claude-sonnet-5-6', max_tokens: 1, messages })
  return playScripts([lead], 1)(turnOf(request, new AbortController().signal))
}

const STOPPED = { content: 'It was stopped.', is_error: true }

test.each([
  ['reported success', { content: scout.success }, lead.success],
  ['reported a failure', { content: scout.failure }, lead.failure],
  ['was stopped', STOPPED, lead.failure],
  ['went to the background', { content: 'It runs on.' }, 'No result yet from “Count trees”.'],
])('a parent tells the truth about a child that %s', async (_, result, text) => {
  expect(await replyAfter(result)).toEqual({ text })
})

test('a stopped child that is resumed and reports lets its parent finish', async () => {
  const reply = await replyAfter(
    STOPPED,
    ['assistant', lead.failure],
    ['user', `[Treeline] ${scout.success}`],
  )
  expect(reply).toEqual({ text: lead.success })
})

test('a message to the parent of a stopped child starts the child again', async () => {
  const reply = await replyAfter(STOPPED, ['assistant', lead.failure], ['user', 'Go on.'])
  expect(reply.calls).toEqual([agentCall(scout)])
})

test('a message neither swallows the report that was due nor has it repeated', async () => {
  const due = await replyAfter({ content: scout.success }, ['user', 'Hello?'])
  expect(due.text).toMatch(/is a script.*The survey is done/s)
  const after = await replyAfter({ content: scout.success }, ['assistant', lead.success], ['user', 'Hello?'])
  expect(after.text).toMatch(/is a script[^\n]*$/)
})
