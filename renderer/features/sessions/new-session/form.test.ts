import { expect, test } from 'vitest'
import { EMPTY_FORM, toNewSession } from './form'

test('options that the user left alone are not sent', () => {
  const session = toNewSession({ ...EMPTY_FORM, prompt: 'Go', name: ' ' }, '/shop', '/home')
  expect(JSON.stringify(session)).toBe('{"prompt":"Go","cwd":"/shop"}')
})
