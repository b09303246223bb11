import { DEFAULT_MODEL, resolveModel } from '#shared/models'
import type { Chooser, Chosen, SegmentOrigins } from '#shared/provenance'
import type { Agent } from './agent'

/** Which of a lead's options and files decided, in the order that `planLead` weighs them. */
export function leadChoices({ definition, session }: Agent): SegmentOrigins['lead'] {
  const { profile, env, facts } = session
  const { options, models } = facts
  const resolve = (name?: string | null): string | undefined =>
    name ? resolveModel(name, models, env) : undefined
  return {
    model: first(resolve(DEFAULT_MODEL) ?? DEFAULT_MODEL, [
      ['user', resolve(options.model)],
      ['definition', resolve(definition?.model)],
      ['env', resolve(env.ANTHROPIC_MODEL)],
      ['settings', resolve(profile.model)],
    ]),
    effort: first(null, [
      ['user', options.effort],
      ['definition', definition?.effort],
      ['settings', profile.effort],
    ]),
    mode: first('default', [
      ['user', options.permissionMode],
      ['definition', definition?.permissionMode],
      ['settings', profile.defaultMode],
    ]),
  }
}

function first<Value>(fallback: Value, wishes: [Chooser, Value | undefined][]): Chosen<Value> {
  const [by = 'default', value = fallback] = wishes.find(([, wish]) => wish !== undefined) ?? []
  return { value, by }
}
