/** Treeline's own runtime, on which a session runs unless it names another. */
export const DEFAULT_RUNTIME = 'treeline'

/** What a session's runtime can do. Code asks about one of these, and never about the runtime's name. */
export const ALL_CAPABILITIES = {
  /** Take a message. Otherwise the conversation can only be continued in a new session. */
  message: true,
  /** Interrupt or stop an agent. */
  stop: true,
  /** Stop a subagent by itself. */
  stopChild: true,
  /** Tell and change the model, the effort and the permission mode. */
  configure: true,
  fork: true,
  /** Clear a conversation. */
  clear: true,
  /** Take a conversation back to before one of its messages. Files can be rewound on any runtime. */
  rewind: true,
  /** Run a denied call, as it was stored, once the user allows it. */
  replay: true,
  /** Retry a subagent within its session. Otherwise a retry starts a new session. */
  retry: true,
  teams: true,
  /** Work in a folder whose changes Treeline may review and merge. */
  review: true,
  /** Report each call and prompt as it happens. Otherwise an agent's state is inferred from its transcript. */
  live: true,
  /** Have the supervisor start subagents, move them to the background and carry their reports. */
  delegation: true,
  /** Make model requests with Treeline's API key, so that their times, system prompt and tools are known. */
  modelRequests: true,
}

export type Capabilities = Readonly<typeof ALL_CAPABILITIES>
export type Capability = keyof Capabilities

/** The table of a runtime that can do these things and no others. */
export function only(...able: Capability[]): Capabilities {
  const names = Object.keys(ALL_CAPABILITIES) as Capability[]
  return Object.fromEntries(names.map((name) => [name, able.includes(name)])) as Capabilities
}

/** What every outside agent can do. */
export const BASIC_CAPABILITIES: Capability[] = ['message', 'stop', 'configure', 'review', 'live', 'retry']
