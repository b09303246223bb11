import { z } from 'zod'
import { plural } from '#shared/text'
import { textBlock } from '#shared/transcript'
import type { Tool } from '../tools/tool'
import type { McpStatus } from './running-server'
import type { McpServers } from './servers'

export function waitForMcpServersTool(servers: McpServers): Tool {
  return {
    name: 'WaitForMcpServers',
    description:
      'Waits until every MCP server has connected or failed, and says how each stands. Use it when the task ' +
      'needs an MCP tool that you do not have yet. The tools of a connected server are yours from the next turn.',
    input: z.object({}),
    concurrent: true,

    async run(_input, { signal }) {
      await servers.ready(signal)
      const statuses = servers.statuses()
      const connected = statuses.filter(({ state }) => state === 'connected')
      return {
        content: [textBlock(statuses.map(describe).join('\n') || 'No MCP servers are configured.')],
        summary: `${connected.length} of ${statuses.length} connected`,
      }
    },
  }
}

function describe({ name, state, toolCount, error = '' }: McpStatus): string {
  return state === 'connected'
    ? `${name}: connected, with ${plural(toolCount, 'tool')}.`
    : `${name}: ${state}. ${error}`.trim()
}
