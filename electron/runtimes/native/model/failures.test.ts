import { readdirSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import * as sdk from '@anthropic-ai/sdk'
import { expect, test } from 'vitest'
import { word } from '#shared/language/coded'
import { BUILT_IN_MODELS, findModel } from '#shared/models'
import type { Ticket } from '../../native-host'
import { ContextOverflow, faultOf, finalError } from './failures'

const resources = join(dirname(createRequire(import.meta.url).resolve('@anthropic-ai/sdk')), 'resources')
const declarations = readdirSync(resources, { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.d.ts'))
  .map((name) => readFileSync(join(resources, name), 'utf8'))
  .join('\n')

const STATUSES: Record<string, number> = {
  BadRequest: 400,
  Authentication: 401,
  PaymentRequired: 402,
  PermissionDenied: 403,
  NotFound: 404,
  Conflict: 409,
  PreconditionFailed: 412,
  ContentTooLarge: 413,
  UnprocessableEntity: 422,
  RateLimit: 429,
  ServiceUnavailable: 503,
  Overloaded: 529,
}

function apiError(status: number | undefined, code?: string, message = 'No.', type = 'api_error') {
  const error = { type, message, details: code && { error_code: code } }
  return new sdk.APIError(status, { type: 'error', error }, undefined, new Headers(), type as never)
}

test("of all the SDK's error codes, only these are waited out", () => {
  const coded = /extends (?:Errors)?(\w+)Error \{\s+readonly errorCode: '(\w+)'/g
  const passing = [...declarations.matchAll(coded)].flatMap(([, kind, code]) => {
    expect(STATUSES).toHaveProperty(kind!)
    return faultOf(apiError(STATUSES[kind!], code))?.passes ? [code] : []
  })
  // A new SDK may add to these. Read what it says of each: one that no wait mends belongs in CAUSE_OF_CODE.
  expect(passing.sort()).toEqual([
    'authorization_check_unavailable',
    'block_not_recorded',
    'block_not_removed',
    'change_outcome_unknown',
    'cmek_context_unavailable',
    'cmek_key_unreachable',
    'compaction_unavailable',
    'ramp_limit_exceeded',
    'registration_pending',
    'request_body_timeout',
    'resumption_token_check_unavailable',
    'schema_compilation_rate_limit_exceeded',
    'storage_not_ready',
  ])
})

test.each([
  [apiError(429, 'contract_spend_limit_reached'), 'spend-limit'],
  [apiError(undefined, 'contract_spend_limit_reached', 'In mid-stream.', 'rate_limit_error'), 'spend-limit'],
  [apiError(400, 'organization_on_hold'), 'account'],
  [apiError(400, 'claude_code_key_creator_not_member'), 'key-rejected'],
  [apiError(400, undefined, 'anthropic-workspace-id is required'), 'needs-workspace'],
  [apiError(404, undefined, 'Workspace `wrkspc_1` not found.'), 'needs-workspace'],
  [apiError(400, undefined, 'You have reached your specified workspace API usage limits.'), 'spend-limit'],
  [apiError(409), 'server-error'],
  [apiError(501), undefined],
])('%s is %s', (error, cause) => {
  expect(faultOf(error)?.cause).toBe(cause)
})

test('a request with too many values is compacted', () => {
  const error = apiError(400, 'request_json_values_limit_exceeded')
  expect(finalError(error, {} as Ticket)).toBeInstanceOf(ContextOverflow)
})

test("a gateway's error page is told by its title", () => {
  const page = '<!DOCTYPE html>\r\n<HTML lang="en"><head><title>502 Bad Gateway</title></head><body>nginx'
  expect(word(faultOf(new sdk.APIError(502, undefined, page, new Headers())).detail)).toBe('502 Bad Gateway')
})

test('every model that the SDK names is served and has a price', () => {
  const ids = /^export type Model = (.*)/m.exec(declarations)![1]!.match(/claude-[\w-]+/g)!
  const lacking = ids.filter((id) => {
    const model = findModel(id, BUILT_IN_MODELS)
    return !model?.price || model.isRetired
  })
  expect(lacking).toEqual([])
})
