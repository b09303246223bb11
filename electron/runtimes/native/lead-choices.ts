import type { Definition } from '#shared/definitions'
import { DEFAULT_MODEL, resolveModel } from '#shared/models'
import type { Chooser, Chosen, SegmentOrigins } from '#shared/provenance'
import type { Profile } from '../../config/profile'
import type { FolderContext } from '../runtime'

/** A lead's model, effort and mode, each with who chose it. An unknown model is skipped for the next choice. */
export function leadChoices(
  context: FolderContext,
  profile: Profile,
  definition: Definition | null,
): NonNullable<SegmentOrigins['lead']> {
  const { options, env } = context
  const resolve = (name?: string | null): string | undefined => modelNamed(name, context, profile)
  return {
    model: first(resolve(DEFAULT_MODEL) ?? DEFAULT_MODEL, [
      ['user', resolve(options.model)],
      ['definition', resolve(definition?.model)],
      ['env', resolve(profile.env.ANTHROPIC_MODEL ?? env.ANTHROPIC_MODEL)],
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

export function modelNamed(
  name: string | null | undefined,
  { models, env }: FolderContext,
  profile: Profile,
): string | undefined {
  return name ? resolveModel(name, models, { ...env, ...profile.env }) : undefined
}

function first<Value>(fallback: Value, choices: [Chooser, Value | undefined][]): Chosen<Value> {
  const [by = 'default', value = fallback] = choices.find(([, choice]) => choice !== undefined) ?? []
  return { value, by }
}
