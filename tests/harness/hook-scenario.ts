import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { HOOK_EVENTS } from '#shared/definitions'
import { writeFiles } from '../../electron/demo/sandbox'
import { call, say, type Step } from '../../electron/demo/script'
import { CHECKOUT } from './sandbox'

// One session that both Claude Code and Treeline can play, with a hook on every event that keeps its input.

export const HOOK_SHAPES = join(CHECKOUT, 'tests/fixtures/hook-shapes.json')

type Payload = Record<string, any>

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='
const MCP_SERVER = join(CHECKOUT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js')

const SEARCH_BLOCKS = [
  { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: 'SEARCH' } },
  {
    type: 'web_search_tool_result',
    tool_use_id: 'srvtoolu_1',
    content: [
      { type: 'web_search_result', title: 'Oak', url: 'https://example.com', encrypted_content: 'x' },
    ],
  },
]

/** The calls, by label. Their order matters: a file is read before it is changed. */
const CALLS: Record<string, [name: string, input: Record<string, unknown>]> = {
  'Read text': ['Read', { file_path: 'notes.txt' }],
  'Read part': ['Read', { file_path: 'src/a.ts', offset: 2, limit: 1 }],
  'Read image': ['Read', { file_path: 'pixel.png' }],
  'Read missing': ['Read', { file_path: 'absent.txt' }],
  Edit: ['Edit', { file_path: 'notes.txt', old_string: 'two', new_string: 'three' }],
  'Write new': ['Write', { file_path: 'new.txt', content: 'new\n' }],
  'Write again': ['Write', { file_path: 'new.txt', content: 'newer\n' }],
  Bash: ['Bash', { command: 'echo out; echo err >&2' }],
  'Bash failing': ['Bash', { command: 'echo out; exit 3' }],
  Glob: ['Glob', { pattern: '*.ts', path: 'src' }],
  'Grep files': ['Grep', { pattern: 'const', path: 'src' }],
  'Grep content': ['Grep', { pattern: 'const', output_mode: 'content' }],
  'Grep count': ['Grep', { pattern: 'const', output_mode: 'count' }],
  'MCP text': ['mcp__all__echo', { message: 'hello' }],
  'MCP image': ['mcp__all__get-tiny-image', {}],
  'MCP structured': ['mcp__all__get-structured-content', { location: 'Chicago' }],
  Skill: ['Skill', { skill: 'greet' }],
  TaskCreate: ['TaskCreate', { subject: 'Check', description: 'All of it.' }],
  TaskGet: ['TaskGet', { taskId: '1' }],
  TaskList: ['TaskList', {}],
  TaskUpdate: ['TaskUpdate', { taskId: '1', status: 'completed' }],
  WebSearch: ['WebSearch', { query: 'SEARCH' }],
  Agent: [
    'Agent',
    { description: 'child', prompt: 'CHILD', subagent_type: 'general-purpose', run_in_background: false },
  ],
  'Agent background': [
    'Agent',
    { description: 'child2', prompt: 'OTHER', subagent_type: 'general-purpose', run_in_background: true },
  ],
  'Bash background': ['Bash', { command: 'true', run_in_background: true }],
}

export const SCENES: Record<string, Step[]> = {
  LEAD: [...Object.values(CALLS).map(([name, input]) => call(name, input)), say('Over.')],
  SEARCH: [{ blocks: SEARCH_BLOCKS, text: 'Oaks.' }],
  CHILD: [call('Bash', { command: 'echo child' }), say('The report.')],
}

export async function prepareScenario({ home, project }: { home: string; project: string }): Promise<void> {
  const keep = { type: 'command', command: `printf '%s\\n' "$(cat)" >> "$HOME/payloads.jsonl"`, timeout: 30 }
  const allow = {
    hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } },
  }
  const hooks = Object.fromEntries(HOOK_EVENTS.map((event) => [event, [{ hooks: [keep] }]]))
  hooks.PermissionRequest!.push({ hooks: [{ ...keep, command: `echo '${JSON.stringify(allow)}'` }] })
  await writeFiles(home, {
    '.claude/settings.json': JSON.stringify({ hooks }),
    '.claude/skills/greet/SKILL.md': '---\ndescription: Greets.\n---\nSay hello.\n',
  })
  await writeFiles(project, {
    'notes.txt': 'one\ntwo\n',
    'src/a.ts': 'const a = 1\nconst b = 2\nconst c = 3\n',
    'pixel.png': Buffer.from(PIXEL, 'base64'),
    'mcp.json': JSON.stringify({
      mcpServers: { all: { command: process.execPath, args: [MCP_SERVER, 'stdio'] } },
    }),
  })
}

export function payloadsIn(home: string): Payload[] {
  const lines = readFileSync(join(home, 'payloads.jsonl'), 'utf8').trim().split('\n')
  return lines.map((line) => JSON.parse(line))
}

/** What followed each of the lead's calls, by its label. */
export function payloadsByCall(payloads: Payload[]): Record<string, Payload> {
  const after = payloads.filter((each) => each.hook_event_name.startsWith('PostToolUse') && !each.agent_id)
  const labels = Object.keys(CALLS)
  if (after.length !== labels.length) throw new Error(`Only ${after.length} of ${labels.length} calls ran.`)
  return Object.fromEntries(labels.map((label, index) => [label, after[index]!]))
}

/** The type at each path: of an event's own fields by its name, and of a call's by its label. No value is kept. */
export function shapesOf(payloads: Payload[]): Record<string, Record<string, string>> {
  const shapes: Record<string, Record<string, string>> = {}
  const add = (label: string, path: string, value: unknown): void => {
    const type = value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value
    if (path !== '') (shapes[label] ??= {})[path] = type
    if (Array.isArray(value)) for (const item of value) add(label, `${path}[]`, item)
    else if (type === 'object')
      for (const [key, each] of Object.entries(value!)) add(label, path ? `${path}.${key}` : key, each)
  }
  for (const { tool_input, tool_response, ...fields } of payloads)
    add(`${fields.hook_event_name}${fields.agent_id ? ' of a subagent' : ''}`, '', fields)
  for (const [label, { tool_input, tool_response }] of Object.entries(payloadsByCall(payloads)))
    add(label, '', { tool_input, ...(tool_response && { tool_response }) })
  return shapes
}
