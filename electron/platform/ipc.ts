import { TreelineError, type ErrorCode } from '#shared/errors'
import type { Coded } from '#shared/language/coded'

/** A birpc message. `e` is what a call threw. */
interface Message {
  e?: unknown
  refusal?: { code: ErrorCode; coded: Coded }
}

/** Options for both ends of a birpc channel. Cloning keeps only an error's message, and a TreelineError has more. */
export const keepErrorCodes = {
  serialize: (message: Message): Message => {
    const { e, ...rest } = message
    return e instanceof TreelineError ? { ...rest, refusal: { code: e.code, coded: e.coded } } : message
  },
  deserialize: ({ refusal, ...message }: Message): Message =>
    refusal ? { ...message, e: new TreelineError(refusal.code, refusal.coded) } : message,
}
