import { expect, test } from 'vitest'
import { proposedName } from './proposed-name'

test.each([
  [' build-1 ', 'build-1'],
  ['ssh://me@build.example.com:2222', 'build'],
  ['me@192.0.2.7', '192.0.2.7'],
  ['ssh://[2001:db8::7]:22', '2001-db8-7'],
  ['2001:db8::7', '2001-db8-7'],
  ['개발서버', '개발서버'],
  ['', ''],
])('%j is named %j', (destination, name) => {
  expect(proposedName(destination)).toBe(name)
})
