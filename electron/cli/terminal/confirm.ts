import { oneLine } from '#shared/text'
import { refusal, warn } from '../output'
import { typesYes } from './ask'

/** Refuses unless the user types yes. */
export async function confirm(question: string, verb: 'delete' | 'discard'): Promise<void> {
  if (!process.stdin.isTTY) throw refusal('invalid', `${oneLine(question, 200)} Add --yes to confirm.`)
  warn(question)
  if (await typesYes(`Type yes to ${verb} it: `)) return
  throw refusal('conflict', `Nothing was ${verb === 'delete' ? 'deleted' : 'discarded'}.`)
}
