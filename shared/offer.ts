import type { Effort } from './models'
import type { PermissionMode } from './permissions'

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

/** How much of a subscription's allowance is used. */
export interface PlanLimit {
  /** In the agent's own words, such as "Weekly limit". */
  label: string
  usedPercent: number | null
  resetsAt: number | null
  isReached: boolean
}
