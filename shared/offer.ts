import type { Effort } from './models'
import type { PermissionMode } from './permissions'
import type { PlanLimit } from './usage'

/** What an outside agent says that it offers. Treeline's own runtime has none: it offers everything. */
export interface Offer {
  /** Empty if the model cannot be changed. */
  models: { id: string; name: string; description?: string }[]
  /** Those of Treeline's modes that a session of this agent can be in. */
  modes: PermissionMode[]
  efforts: Effort[]
  /** The agent's own slash commands. A message that starts with one is sent as it is. */
  commands: { name: string; description: string; argumentHint?: string }[]
  limits: PlanLimit[]
}
