import { resolveModel, unknownModelMessage } from '#shared/models'
import { PERMISSION_MODES, type PermissionMode } from '#shared/permissions'
import type { Context } from './context'
import { fold, type Field } from './reading/field'

export function readPermissionMode(field: Field): PermissionMode | undefined {
  const mode = field.choice([...PERMISSION_MODES, 'manual'])
  return mode === 'manual' ? 'default' : mode
}

/** The model that a field names, unless it defers to another or, as reported, names none. */
export function readKnownModel(field: Field, { models, env }: Context): string | undefined {
  const name = field.text()
  if (name === undefined || ['inherit', 'default'].includes(fold(name))) return undefined
  if (resolveModel(name, models, env) !== undefined) return name
  field.warn(unknownModelMessage(name))
  return undefined
}
