import { invalid } from '#shared/errors'
import { firstFew } from '#shared/language/coded'
import type { CheckedParams } from '#shared/methods'
import type { Offer } from '#shared/offer'
import { runtimeTitle } from '#shared/runtimes'
import { foldName } from '#shared/text'

type Change = Omit<CheckedParams<'sessions.configure'>, 'id'>

/** Refuses at once what the outside agent would refuse at its next turn. A model may be given by its name. */
export function asOffered({ model, effort, permissionMode }: Change, offer: Offer, name: string): Change {
  const check = (wanted: string | null | undefined, offered: string[]): void => {
    if (wanted === undefined || wanted === null || offered.includes(wanted)) return
    const runtime = runtimeTitle(name)
    if (offered.length === 0) throw invalid('runtime.noneOffered', { runtime })
    throw invalid('runtime.notOffered', { runtime, wanted, offered: firstFew(offered) })
  }
  const isNamed = (each: Offer['models'][number]): boolean =>
    model !== undefined && [each.id, each.name].map(foldName).includes(foldName(model))
  const id = offer.models.find(isNamed)?.id ?? model
  check(
    id,
    offer.models.map((each) => each.id),
  )
  check(effort, offer.efforts)
  check(permissionMode, offer.modes)
  return { model: id, effort, permissionMode }
}
