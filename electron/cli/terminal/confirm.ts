import { oneLine } from '#shared/text'
import { refusal, warn } from '../output'
import { typesYes } from './ask'

const DONE = { delete: 'deleted', discard: 'discarded', land: 'landed' }

/** Refuses unless the user types yes. */
export async function confirm(question: string, verb: keyof typeof DONE): Promise<void> {
  if (!process.stdin.isTTY) throw refusal('invalid', `${oneLine(question, 400)} Add --yes to confirm.`)
  warn(question)
  if (await typesYes(`Type yes to ${verb} it: `)) return
  throw refusal('conflict', `Nothing was ${DONE[verb]}.`)
}
