import type { Memory } from '../../config/memory'
import type { Conversation } from './conversation'
import type { AgentContext } from '../runtime'
import type { NativeHost } from '../native-host'
import type { Hooks } from './hooks/hooks'
import type { LiveSession } from './live-session'
import type { ModelClient } from './model/model-client'

/**
 * One run of one agent: who it is, and the services that the run is made of. It holds no state of its own.
 * Code that coordinates these services takes all of it; everything else names the ones that it uses.
 */
export interface AgentRun extends Readonly<AgentContext> {
  readonly session: LiveSession
  readonly host: NativeHost
  readonly signal: AbortSignal
  readonly memory: Memory | undefined
  readonly conversation: Conversation
  readonly hooks: Hooks
  readonly model: ModelClient
}
