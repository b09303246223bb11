import type { Definition } from '#shared/definitions'
import type { PermissionMode } from '#shared/permissions'
import type { HandoffEntry, ResultEntry } from '#shared/transcript'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'
import { effectiveMode } from './permission-state'

const NARROWEST_FIRST: readonly PermissionMode[] = [
  'plan',
  'dontAsk',
  'default',
  'acceptEdits',
  'auto',
  'bypassPermissions',
]

/** Makes an agent another one, in the commit that answers its transfer call. It keeps its id and its place. */
export function handOff(
  store: Store,
  ref: AgentRef,
  target: { definition: Definition; model: string },
  entries: [ResultEntry, HandoffEntry],
): void {
  const { definition } = target
  store.transaction(() => {
    const { type, color, model, effort, permissionMode } = store.agents.get(ref.id)
    const brief = store.agents.brief(ref.id)
    const beforeHandoffs = brief.beforeHandoffs ?? {
      definition: brief.definition,
      type,
      color,
      model,
      effort,
      permissionMode,
    }
    const current = effectiveMode(store.agents.lineage(ref.id))
    const wanted = definition.permissionMode ?? current
    const narrows = NARROWEST_FIRST.indexOf(wanted) < NARROWEST_FIRST.indexOf(current)
    store.agents.updateBrief(ref.id, { ...brief, definition, beforeHandoffs })
    store.agents.update(ref, {
      type: definition.name,
      color: definition.color ?? null,
      model: target.model,
      effort: definition.effort ?? effort,
      ...(narrows && { permissionMode: wanted, modeBeforePlan: wanted === 'plan' ? permissionMode : null }),
    })
    store.transcripts.append(ref, entries)
  })
}
