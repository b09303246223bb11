import { expect, test } from 'vitest'
import { sessionState, type Agent, type State } from './sessions'

const agent = (state: State, openDenials = 0) => ({ state, openDenials }) as Agent

test("a session's state is a prompt, then work, then an open denial, and only then its lead's", () => {
  const lead = agent('failed')
  const others = [agent('completed'), agent('stopped', 1), agent('working'), agent('needs-input')]
  const states = others.map((_, index) => sessionState(lead, [lead, ...others.slice(0, index + 1)]))
  expect(states).toEqual(['failed', 'denied', 'working', 'needs-input'])
})
