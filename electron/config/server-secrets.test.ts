import { expect, test } from 'vitest'
import type { McpServer } from '#shared/definitions'
import { splitSecrets, withSecrets } from './server-secrets'

test.each<object>([
  { env: { GITHUB_TOKEN: 'hunter2', 'github-token': 'hunter2"\\' } },
  { Env: { DB: 'postgres://app:hunter2@${HOST}/db' } },
  { env: { TOKEN: '${TOKEN:-hunter2}' } },
  { headers: { Authorization: 'Bearer hunter2' } },
  { url: 'https://sam:hunter2@mcp.test/' },
  { url: 'https://mcp.test/?k=hunter2' },
  { url: 'https://mcp.test/s/hunter2hunter2hunter2/mcp' },
  { args: ['--api-key', 'hunter2', '--password=hunter2', 'X-Auth: hunter2', 'redis://:hunter2@cache'] },
])('the secret in %j is kept out of the options, and comes back whole', (server) => {
  const config = JSON.stringify({ mcpServers: { 서버: server } })
  const agents = { listed: { mcpServers: ['other', { server }] }, mapped: { mcp_servers: { server } } }
  const { options, secrets } = splitSecrets({ cwd: '/', mcpConfigs: [config], agents })
  expect(JSON.stringify(options)).not.toContain('hunter2')
  const stored = JSON.parse(options.mcpConfigs![0]!) as { mcpServers: { 서버: McpServer } }
  expect(withSecrets(stored.mcpServers.서버, secrets)).toEqual(server)
})

test('options without a secret stay as they are, so that a reboot does not pause their session', () => {
  const server = {
    url: 'https://mcp.test:8443/v1/mcp',
    args: ['-y', '@modelcontextprotocol/server-filesystem', '/srv', '--token', '${TOKEN}'],
    env: { MODE: 'fast', PORT: 80, API_KEY: '${KEY}' },
    headers: { Authorization: 'Bearer ${TOKEN}' },
  }
  const options = {
    cwd: '/',
    mcpConfigs: ['mcp.json', '{', JSON.stringify({ mcpServers: { server } }, null, 2)],
  }
  expect(splitSecrets(options)).toEqual({ options, secrets: {} })
})
