import type { AgentId } from '#shared/ids'
import { supervisor } from '../connection/supervisor'
import { openAgent } from '../navigation/store'
import { untilKnown } from '../overview/store'

/** Goes to the new agent, where its prompt will appear. */
export async function retryInForeground(id: AgentId): Promise<void> {
  const retry = await supervisor.call('agents.retry', { id })
  await untilKnown(retry.id)
  openAgent(retry.id)
}
