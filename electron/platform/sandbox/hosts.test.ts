import { expect, test } from 'vitest'
import { refusalOf } from './hosts'

test.each([
  [['*.example.com'], [], 'API.example.com.', undefined],
  [['*.example.com'], [], 'example.com', { host: 'example.com', isDenied: false }],
  [['*.example.com'], ['api.example.com'], 'api.example.com', { host: 'api.example.com', isDenied: true }],
  [['example.com:22'], [], 'example.com', { host: 'example.com', isDenied: false }],
  [['localhost:443'], [], '::1', undefined],
  [['*'], [], '2130706433', { host: '127.0.0.1:443', isDenied: false }],
])('with %j allowed and %j denied, port 443 of %s gets %j', (allowed, denied, host, refusal) => {
  expect(refusalOf({ allowed, denied }, host, 443)).toEqual(refusal)
})
