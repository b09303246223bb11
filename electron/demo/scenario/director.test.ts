import { expect, test } from 'vitest'
import { parseRequest } from '../api/request'
import { turnOf } from '../script'
import { direct } from './director'
import { agentCall, type Lead, type Subagent } from './part'

const scout: Subagent = {
  type: 'Explore',
  description: 'Count trees',
  task: 'Count the trees.',
  beats: [],
  finding: 'Nine trees.',
  setback: 'I lost count.',
}
const lead: Lead = {
  session: {},
  instant: true,
  task: 'Survey the wood.',
  beats: [{ subagents: [scout] }],
  finding: 'The survey is done.',
  setback: 'The survey failed.',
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
  return direct([lead], 1)(turnOf(request, new AbortController().signal))
}

const STOPPED = { content: 'It was stopped.', is_error: true }

test.each([
  ['reported success', { content: scout.finding }, lead.finding],
  ['reported a setback', { content: scout.setback }, lead.setback],
  ['was stopped', STOPPED, lead.setback],
  ['went to the background', { content: 'It runs on.' }, 'No result yet from “Count trees”.'],
])('a parent tells the truth about a child that %s', async (_, result, text) => {
  expect(await replyAfter(result)).toEqual({ text })
})

test('a stopped child that is resumed and reports lets its parent finish', async () => {
  const reply = await replyAfter(
    STOPPED,
    ['assistant', lead.setback],
    ['user', `[Treeline] ${scout.finding}`],
  )
  expect(reply).toEqual({ text: lead.finding })
})

test('a message to the parent of a stopped child starts the child again', async () => {
  const reply = await replyAfter(STOPPED, ['assistant', lead.setback], ['user', 'Go on.'])
  expect(reply.calls).toEqual([agentCall(scout)])
})

test('a message neither swallows the report that was due nor has it repeated', async () => {
  const due = await replyAfter({ content: scout.finding }, ['user', 'Hello?'])
  expect(due.text).toMatch(/is a script.*The survey is done/s)
  const after = await replyAfter({ content: scout.finding }, ['assistant', lead.finding], ['user', 'Hello?'])
  expect(after.text).toMatch(/is a script[^\n]*$/)
})
