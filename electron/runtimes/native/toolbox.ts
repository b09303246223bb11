import { z } from 'zod'
import type { SegmentOrigins, WithheldTool } from '#shared/provenance'
import { MAX_DEPTH } from '#shared/sessions'
import { canonicalToolName } from '#shared/tool-calls'
import type { SegmentEntry, ToolSpec } from '#shared/transcript'
import type { Profile } from '../../config/profile'
import { isToolHidden } from '../../permissions/rules'
import type { Outcome } from '../host'
import { basePolicy } from '../base-policy'
import type { AgentRun } from './agent-run'
import { redirectRefusal } from './calls/policy'
import { agentTool, taskStopTool } from './delegation/agent-tool'
import { startableBy, isDisallowed, isWanted, type Startable } from './delegation/definitions'
import { linkedTools } from './delegation/linked-tools'
import { waitForMcpServersTool, type McpServers } from './mcp/servers'
import { skillTool } from './skills'
import { askUserQuestionTool, enterPlanModeTool, exitPlanModeTool } from './tools/ask-user'
import { hasHooksAfter } from './calls/call-hooks'
import { bashTool } from './tools/bash'
import { editTool } from './tools/edit'
import { globTool } from './tools/glob'
import { grepTool } from './tools/grep'
import { readTool } from './tools/read'
import { scheduleWakeupTool } from './tools/schedule-wakeup'
import { structuredOutputTool } from './tools/structured-output'
import { sendMessageTool, taskTools } from './tools/team'
import { unavailableTool, type Tool } from './tools/tool'
import { webFetchTool } from './tools/web-fetch'
import { webSearchTool } from './tools/web-search'
import { writeTool } from './tools/write'

/** How long the first request waits for MCP servers. A later server's tools arrive in a new segment. */
const SERVER_GRACE_MS = 10_000

interface Listing {
  sources: unknown[]
  tools: Tool[]
  specs?: ToolSpec[]
}

/** Which tools an agent has, given its definition, its depth and the MCP servers that are up. */
export class Toolbox {
  readonly #run: AgentRun
  /** The MCP servers that the agent's definition brings, beside the session's. */
  readonly #ownServers: McpServers
  #own: { profile: Profile; builtIn: Tool[]; linked: Promise<Tool[]> } | undefined
  /** The tools, for as long as what they were made from stays the same. */
  #listed: Listing | undefined
  #offered: ToolSpec[] | undefined
  #output: Promise<Tool> | undefined
  #serversAwaited: Promise<unknown> | undefined
  #handoffOutcome: Outcome | undefined

  constructor(run: AgentRun) {
    const { session, definition, id, cwd } = run
    const inline = session.ifTrusted(definition)?.mcpServers?.filter((server) => typeof server !== 'string')
    this.#run = run
    this.#ownServers = session.startServers(inline ?? [], id, cwd)
  }

  /** Set once a handoff has ended the run. */
  get handoffOutcome(): Outcome | undefined {
    return this.#handoffOutcome
  }

  /** Whether the tools are yet to be listed for the present settings, which may wait for servers and callbacks. */
  get isStale(): boolean {
    return this.#own?.profile !== this.#run.session.profile
  }

  get #servers(): McpServers[] {
    return [this.#run.session.servers, this.#ownServers]
  }

  close(): Promise<void> {
    return this.#ownServers.close()
  }

  /** What the MCP servers behind these tools say about them. */
  serverInstructions(tools: readonly ToolSpec[]): string[] {
    const names = new Set(tools.map(({ name }) => name))
    return this.#servers.flatMap((servers) => servers.instructionsFor(names))
  }

  /** What the model is to be offered. */
  async specs(): Promise<ToolSpec[]> {
    const listed = await this.#list()
    const { rules } = this.#run.session.profile
    return (listed.specs ??= listed.tools
      .filter(({ name, hidden }) => !hidden && !isToolHidden(name, rules))
      .map(({ name, description, input, inputSchema = jsonSchemaOf(input) }) => ({
        name,
        description,
        input_schema: inputSchema,
      })))
  }

  /** Whether these specs need a new segment. It says so once, since comparing them is a good part of a turn. */
  areNew(specs: ToolSpec[], segment: SegmentEntry | undefined): boolean {
    const wereOffered = specs === this.#offered
    this.#offered = specs
    return !segment || (!wereOffered && JSON.stringify(segment.tools) !== JSON.stringify(specs))
  }

  /** Which of the offered tools are other agents, and what is not offered and why. */
  async origins(): Promise<Pick<SegmentOrigins, 'linked' | 'withheld'>> {
    const { session, definition, depth } = this.#run
    const kept = new Set((await this.#list()).tools.map(({ name }) => name))
    const linked = (await this.#own?.linked) ?? []
    const all = [...(this.#own?.builtIn ?? []), ...this.#servers.flatMap((each) => each.tools()), ...linked]
    const names = new Set(all.filter(({ hidden }) => !hidden).map(({ name }) => name))
    const filtered = [...names].flatMap((name): WithheldTool[] => {
      if (isDisallowed(name, definition)) return [{ name, reason: 'disallowed' }]
      if (!kept.has(name)) return [{ name, reason: 'not-listed' }]
      const rule = session.profile.rules.find((each) => isToolHidden(name, [each]))
      return rule ? [{ name, reason: 'rule', detail: rule.source }] : []
    })
    const withheld = [
      ...filtered,
      ...(depth >= MAX_DEPTH ? [{ name: 'Agent', reason: 'depth' } as const] : []),
      ...(depth > 0 ? leadTools(this.#run) : []).map(({ name }) => ({ name, reason: 'lead-only' }) as const),
      ...this.#servers
        .flatMap((each) => each.statuses())
        .filter(({ state }) => state !== 'connected')
        .map(({ name, error }) => ({ name, reason: 'server-down', detail: error }) as const),
    ]
    return { linked: linked.map(({ name }) => name), withheld }
  }

  /** A tool that a rule hides is still found, so that calling it is a denial for the user to see. */
  async find(name: string): Promise<Tool | undefined> {
    const { kind, conversation } = this.#run
    const found = (await this.#list()).tools.find((tool) => tool.name === canonicalToolName(name))
    const isInherited = kind === 'fork' && conversation.segment?.tools.some((spec) => spec.name === name)
    return (
      found ??
      (isInherited
        ? unavailableTool(name, `This fork cannot use ${name}. Leave that to your parent.`)
        : undefined)
    )
  }

  async #list(): Promise<Listing> {
    const { session, definition, memory, signal } = this.#run
    this.#serversAwaited ??= Promise.allSettled(
      this.#servers
        .filter((servers) => servers.statuses().length > 0)
        .map((servers) => servers.ready(AbortSignal.any([signal, AbortSignal.timeout(SERVER_GRACE_MS)]))),
    )
    await this.#serversAwaited
    if (this.#own?.profile !== session.profile)
      this.#own = {
        profile: session.profile,
        builtIn: builtInTools(this.#run),
        linked: linkedTools(this.#run, (outcome) => (this.#handoffOutcome = outcome)),
      }
    const sources = [this.#own, ...this.#servers.flatMap((servers) => servers.tools())]
    const known = this.#listed
    if (known?.sources.length === sources.length && sources.every((each, at) => each === known.sources[at]))
      return known

    const inherited = [...this.#own.builtIn, ...session.servers.tools()].filter(({ name }) =>
      isWanted(name, definition, memory !== undefined),
    )
    const all = [...inherited, ...this.#ownServers.tools(), ...(await this.#own.linked)]
    const { jsonSchema } = session.context.options
    if (jsonSchema && this.#run.kind === 'lead')
      all.push(await (this.#output ??= structuredOutputTool(jsonSchema)))
    const byName = new Map(all.map((tool) => [tool.name, tool]))
    const tools = [...byName.values()].filter(({ name }) => !isDisallowed(name, definition))
    return (this.#listed = { sources, tools })
  }
}

/** Treeline's own tools for an agent at this depth, before its definition and the rules narrow them. */
function builtInTools(run: AgentRun): Tool[] {
  const { session, host, depth, definition } = run
  const commands = session.commands.forOwner(run.id)
  const startable = (): Startable => startableBy(run, session.profile)
  const { definitions, mayFork } = startable()
  // A session with no definitions at all is not offered forks either.
  const canDelegate = definitions.length > 0 || (mayFork && session.profile.definitions.length > 0)
  return [
    readTool,
    writeTool,
    editTool,
    bashTool({
      commands,
      showOutput: (callId, patch) => host.showOutput(callId, patch, hasHooksAfter(run, 'Bash')),
      extraFolders: () => basePolicy(session.context, session.profile).extraFolders,
      outlivesTurn: run.kind === 'lead',
    }),
    globTool,
    grepTool,
    webFetchTool((url) => redirectRefusal(run, url)),
    webSearchTool(run.model),
    ...(depth < MAX_DEPTH && canDelegate ? [agentTool(host, run, startable)] : []),
    taskStopTool(host, commands),
    sendMessageTool(host),
    ...(session.profile.skills.length > 0 ? [skillTool(run)] : []),
    ...(depth === 0 ? leadTools(run) : []),
    ...(depth === 0 || definition?.permissionMode === 'plan' ? [exitPlanModeTool(host)] : []),
  ]
}

function leadTools({ host, hooks, session }: AgentRun): Tool[] {
  return [
    ...taskTools(host, hooks),
    askUserQuestionTool(host),
    enterPlanModeTool(host),
    scheduleWakeupTool(host),
    waitForMcpServersTool(session.servers),
  ]
}

/** Cached, because converting the schemas takes longer than the rest of a short turn. */
const JSON_SCHEMAS = new WeakMap<z.ZodType, ToolSpec['input_schema']>()

/** The JSON Schema of a tool's input, for the model. */
function jsonSchemaOf(input: z.ZodType): ToolSpec['input_schema'] {
  const known = JSON_SCHEMAS.get(input)
  if (known) return known
  const { $schema, ...keywords } = z.toJSONSchema(input, { io: 'input', override: simplify })
  const schema = { ...keywords, type: 'object' } as const
  JSON_SCHEMAS.set(input, schema)
  return schema
}

/** Some gateways refuse a whole request for a pattern outside their dialect. Every input is checked here anyway. */
function simplify({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  delete jsonSchema.pattern
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum
}
