import type { NewSession } from '#shared/session-options'
import { textIn } from '../../../electron/demo/api/request'
import { calls, say, type Reply, type Script } from '../../../electron/demo/script'

// Every effect, child, message and task has a tag of its own, such as `<s3.child.1>`, by which it is counted.

type Call = [name: string, input: Record<string, unknown>]

export const EFFECTS_FILE = 'effects.log'

/** The merges' check fails on a file whose name ends so. */
export const BROKEN = '.broken'

/** What the folder of a session that will be rewound starts with. They are many, so that a kill can come among them. */
export const NOTES: Record<string, string> = Object.fromEntries(
  Array.from({ length: 60 }, (_, index) => [`note${index}`, `Note ${index}.\n`]),
)

const REWRITE = 'for name in note*; do echo more >> $name; done; rm note2; echo new > made'

export const FILES = {
  'effect.sh': `echo "$1" >> ${EFFECTS_FILE}; sleep "$2"`,
  // It stays when its input closes, as careless servers do.
  'server.mjs': `import { appendFileSync } from 'node:fs'
    import { createInterface } from 'node:readline'
    setInterval(() => {}, 60_000)
    process.stdout.on('error', () => {})
    for await (const line of createInterface({ input: process.stdin })) {
      const { id, method, params } = JSON.parse(line)
      if (method === 'tools/call') appendFileSync('${EFFECTS_FILE}', params.arguments.tag + '\\n')
      const result = {
        initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'counter', version: '1' } },
        'tools/list': { tools: [{ name: 'count', inputSchema: { type: 'object' } }] },
        'tools/call': { content: [{ type: 'text', text: 'Counted.' }] },
      }[method]
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }))
    }`,
}

const shell = (program: string, tag: string, seconds = 0, input = {}): Call => [
  'Bash',
  { command: `${program} effect.sh '<${tag}>' ${seconds}`, ...input },
]
const effect = (tag: string, seconds = 0.1, input = {}): Call => shell('sh', tag, seconds, input)
const asked = (tag: string): Call => shell('bash', tag)
const forbidden = (tag: string): Call => shell('dash', tag)
const counted = (tag: string): Call => ['mcp__counter__count', { tag: `<${tag}>` }]
const send = (to: string, tag: string): Call => ['SendMessage', { to, message: `<${tag}>` }]
const child = (role: string, tag: string, input = {}): Call => [
  'Agent',
  { description: `<${tag}>`, prompt: cue(role, tag), ...input },
]
const teammate = (name: string, tag: string): Call => child(name, `${tag}.${name}`, { name, teammate: true })
const member =
  (task: string, peer: string) =>
  (tag: string): Call[][] => [
    [['TaskUpdate', { taskId: task, status: 'in_progress' }], effect(`${tag}.1`)],
    [send(peer, `${tag}.2`), send('lead', `${tag}.3`)],
    [['TaskUpdate', { taskId: task, status: 'completed' }]],
  ]
const write = (name: string): Call => ['Write', { file_path: `work/${name}`, content: name }]
const isolated = { isolation: 'worktree' }
const inBackground = { run_in_background: true }

/** The calls of each reply, by the role that an agent plays. */
const ROLES: Record<string, (tag: string) => Call[][]> = {
  leaf: (tag) => [[effect(`${tag}.1`)], [effect(`${tag}.2`, 0), effect(`${tag}.3`)]],
  middle: (tag) => [
    [child('leaf', `${tag}.a`), child('leaf', `${tag}.b`, inBackground)],
    [effect(`${tag}.1`)],
  ],
  nested: (tag) => [[child('middle', `${tag}.a`), child('middle', `${tag}.b`, inBackground)]],
  forks: (tag) => [
    [effect(`${tag}.1`)],
    ['a', 'b'].map((id) => child('leaf', `${tag}.${id}`, { subagent_type: 'fork' })),
  ],
  ada: member('1', 'lead'),
  bob: member('2', 'ada'),
  team: (tag) => [
    ['1', '2'].map((id): Call => ['TaskCreate', { subject: `<${tag}.${id}>`, description: '' }]),
    [teammate('ada', tag), teammate('bob', tag)],
  ],
  asker: (tag) => [[asked(`${tag}.1`), forbidden(`${tag}.2`)], [asked(`${tag}.3`)]],
  prompts: (tag) => [
    [child('asker', `${tag}.a`), child('asker', `${tag}.b`, inBackground), asked(`${tag}.1`)],
  ],
  server: (tag) => [[effect(`${tag}.1`, 600, inBackground)], [effect(`${tag}.2`, 0.3)]],
  commands: (tag) => [
    [effect(`${tag}.1`, 0.3, inBackground), child('server', `${tag}.a`)],
    [effect(`${tag}.2`)],
  ],
  writer: (tag) => [[write(`${tag}.1`)], [write(`${tag}.2`)]],
  breaker: (tag) => [[write(`${tag}${BROKEN}`)]],
  idle: () => [],
  worktrees: (tag) => [
    [write(`${tag}.1`), child('writer', `${tag}.a`, isolated), child('idle', `${tag}.b`, isolated)],
    [write(`${tag}.2`), child('breaker', `${tag}.c`, isolated)],
  ],
  notes: () => [
    [['Read', { file_path: 'note1' }]],
    [['Edit', { file_path: 'note1', old_string: 'Note', new_string: 'Edited note' }]],
    [['Bash', { command: REWRITE }]],
  ],
  mcp: (tag) => [
    [['WaitForMcpServers', {}]],
    [counted(`${tag}.1`), effect(`${tag}.2`)],
    [counted(`${tag}.3`)],
  ],
}

/** The workload, and the runtime, of the scripted outside agent. */
export const OUTSIDE = 'outside'

export const WORKLOADS = [
  'worktrees',
  'nested',
  'team',
  'prompts',
  'mcp',
  'forks',
  'commands',
  'notes',
  OUTSIDE,
]

/** Each of these works in a folder of its own, outside any repository. */
export const REWOUND = ['notes', OUTSIDE]

export function cue(role: string, tag: string): string {
  return `Play ${role} as ${tag} now`
}

export function sessionFor(workload: string, tag: string, cwd: string): NewSession {
  if (workload === OUTSIDE) return { cwd, prompt: cue(workload, tag), runtime: OUTSIDE }
  if (workload === 'notes') return { cwd, prompt: cue(workload, tag), allowedTools: ['Bash', 'Edit'] }
  const counter = { command: process.execPath, args: ['server.mjs'] }
  return {
    cwd,
    prompt: cue(workload, tag),
    allowedTools: ['Bash(sh effect.sh *)', 'mcp__counter', 'Edit(work/**)'],
    worktree: workload === 'worktrees' || undefined,
    disallowedTools: ['Bash(dash *)'],
    mcpConfigs: workload === 'mcp' ? [JSON.stringify({ mcpServers: { counter } })] : [],
  }
}

/** The reply depends on the request alone, so a request that is made again gets the same reply. */
export const script: Script = ({ request: { messages } }): Reply => {
  // The last cue, since a fork's conversation begins with its parent's.
  const cues = messages.map(({ role, content }) =>
    role === 'user' ? /Play (\w+) as (\S+) now/.exec(textIn(content)) : null,
  )
  const start = cues.findLastIndex(Boolean)
  const [, role = '', tag = ''] = cues[start] ?? []
  const played = messages.slice(start).filter((message) => message.role === 'assistant').length
  const step = ROLES[role]!(tag)[played]
  return { ...(step ? calls(...step) : say('Done.')), thinking: 'Next step.' }
}
