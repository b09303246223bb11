import { RequestError, type InitializeResponse } from '@agentclientprotocol/sdk/unstable'
import { z } from 'zod'
import { codedOf } from '#shared/errors'
import { coded, type Coded } from '#shared/language/coded'
import { head } from '#shared/text'
import type { Outcome } from '../host'
import type { Program } from '../runtime'

const NEEDS_SIGN_IN = -32000
const MAX_ERROR_CHARS = 2000

const detailsSchema = z.object({ details: z.string().optional(), message: z.string().optional() })

export function outcomeOf(stopReason: string, result: string): Outcome {
  if (stopReason === 'end_turn') return { phase: 'completed', result }
  if (stopReason === 'cancelled') return { phase: 'stopped', why: coded('acp.cancelled') }
  const isKnown =
    stopReason === 'max_tokens' || stopReason === 'max_turn_requests' || stopReason === 'refusal'
  return { phase: 'failed', why: isKnown ? coded(`acp.${stopReason}`) : coded('acp.stopped', { stopReason }) }
}

export function needsSignIn(error: unknown): boolean {
  return error instanceof RequestError && error.code === NEEDS_SIGN_IN
}

/** Why a request to the agent failed, for the user. */
export function explain(
  error: unknown,
  { title: agent, signIn }: Program,
  offered?: InitializeResponse,
): Coded {
  if (!(error instanceof RequestError)) return codedOf(error)
  if (needsSignIn(error)) {
    if (signIn) return coded('acp.signIn', { agent, command: signIn })
    const [method] = offered?.authMethods ?? []
    return coded('acp.signInSomehow', { agent, hint: method?.description ?? method?.name ?? error.message })
  }
  const { details, message } = detailsSchema.safeParse(error.data).data ?? {}
  const more = [details, message].filter((part) => part && !error.message.includes(part))
  return coded('acp.error', { agent, message: head([error.message, ...more].join(': '), MAX_ERROR_CHARS) })
}
