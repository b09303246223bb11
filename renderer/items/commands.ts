import type { AgentId } from '#shared/ids'
import { supervisor } from '../connection/supervisor'
import { openAgent } from '../navigation/store'

/** Goes to the new agent, where its prompt will appear. */
export async function retryInForeground(id: AgentId): Promise<void> {
  const retry = await supervisor.call('agents.retry', { id })
  openAgent(retry.id)
}
