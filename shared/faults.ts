import type { Item } from './inbox'

/** Why a request to the model failed, when waiting may mend it. */
export type RetryCause = 'rate-limit' | 'overloaded' | 'server-error' | 'broken-stream' | 'unreachable'

/** What an agent waits out before it asks the model again. */
export interface Retry {
  cause: RetryCause
  /** When the next try is due. Null once that time has come, while other requests test the way. */
  at: number | null
}

/** Why tries go on in vain: the API has never answered, no longer does, or answers only with errors. */
export type AlertCause = 'bad-address' | 'unreachable' | 'keeps-failing'

/** Why a request failed or cannot be made, when the user has to know. */
export type PauseCause =
  | 'no-key'
  | 'key-rejected'
  | 'needs-workspace'
  | 'forbidden'
  | 'account'
  | 'billing'
  | 'spend-limit'
  | 'keeps-breaking'
  | AlertCause

/** A failed request that is to be made again: after a wait, or after the user has acted. */
export type Fault = PassingFault | { passes: false; cause: PauseCause; detail: string }

export interface PassingFault {
  passes: true
  cause: RetryCause
  detail: string
  /** The wait that the API asked for. */
  retryAfterMs?: number
}

/** The `input` of the budget item that stands for a pause. */
export interface Pause {
  limit: 'api'
  cause: PauseCause
  /** In the API's or the network's own words. For a missing key, the host that it is needed for. */
  detail: string
}

export function pauseOf({ kind, input }: Pick<Item, 'kind' | 'input'>): Pause | undefined {
  return kind === 'budget' && input.limit === 'api' ? (input as unknown as Pause) : undefined
}

/** The variables that a session waits for after a restart, if that is what the item is about. */
export function missingVariables({ kind, input }: Pick<Item, 'kind' | 'input'>): string[] | undefined {
  return kind === 'budget' && input.limit === 'environment' ? (input.names as string[]) : undefined
}

/** Whether the item is a pause that only another key, or its workspace, can end. */
export function lacksKey(item: Item): boolean {
  const cause = pauseOf(item)?.cause
  return cause === 'no-key' || cause === 'key-rejected' || cause === 'needs-workspace'
}

/** Whether the item holds nothing back, and closes by itself when the API answers. */
export function keepsTrying(item: Item): boolean {
  const cause = pauseOf(item)?.cause
  return cause === 'bad-address' || cause === 'unreachable' || cause === 'keeps-failing'
}

/** An outage mostly ends by itself, so a script that waits for the session goes on waiting. */
export function mayPass(item: Item): boolean {
  return keepsTrying(item) && pauseOf(item)?.cause !== 'bad-address'
}

export const PAUSE_TITLES = {
  'no-key': 'Needs an API key to go on',
  'key-rejected': 'The API rejected the key',
  'needs-workspace': 'The key needs a workspace',
  forbidden: 'The key may not make this request',
  account: 'The account may not make requests',
  billing: 'The account has a billing problem',
  'spend-limit': 'The account has reached its spend limit',
  'bad-address': 'The API’s address does not answer',
  unreachable: 'The API cannot be reached',
  'keeps-failing': 'The API keeps answering with an error',
  'keeps-breaking': 'The model’s replies keep breaking off',
} as const satisfies Record<PauseCause, string>

export const PAUSE_REMEDIES = {
  'no-key':
    'Save a key for that address in the window, or send the session a message from a shell that has one.',
  'key-rejected':
    'Save a valid key in the window, or send the session a message with ANTHROPIC_API_KEY set to one.',
  'needs-workspace':
    'Give the workspace in the window, or resume from a shell whose ANTHROPIC_CUSTOM_HEADERS has anthropic-workspace-id.',
  account: 'An admin of the organisation has to mend this. Then resume, or save another key.',
  forbidden: 'Give the key access, save another key or choose another model, then resume.',
  billing: 'Add credit or mend the payment details in the Claude Console, then resume.',
  'spend-limit': 'Raise the limit in the Claude Console or wait until it resets, then resume.',
  'bad-address':
    'Treeline keeps trying. Check the connection, ANTHROPIC_BASE_URL, HTTPS_PROXY and NODE_EXTRA_CA_CERTS.',
  unreachable: 'Treeline keeps trying, and goes on by itself. Check the connection and any proxy.',
  'keeps-failing':
    'Treeline keeps trying, and goes on by itself. Check any gateway, or choose another model.',
  'keeps-breaking': 'Each try is billed. Check the connection and any proxy, then resume.',
} as const satisfies Record<PauseCause, string>
