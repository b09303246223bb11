// OpenCode has no mode that asks: by default it runs everything. So it is started with rules that make it ask.
import { join } from 'node:path'
import { parse } from 'jsonc-parser'
import { z } from 'zod'
import { conflict } from '#shared/errors'
import { tail } from '#shared/text'
import type { Call } from '#shared/tool-calls'
import { runProcess } from '../../platform/processes/run-process'
import type { Program } from '../runtime'
import { LIMITS } from './limits'
import { withPrivateServer, type Server } from './opencode-server'
import { helpersWithoutPassword, shellWithoutPassword } from './opencode-password'
import type { MadeToAsk } from './rules'

const rulesSchema = z.object({
  permission: z.array(
    z.object({ permission: z.string(), pattern: z.string(), action: z.enum(['allow', 'ask', 'deny']) }),
  ),
})
type Rule = z.infer<typeof rulesSchema>['permission'][number]

const section = z.record(z.string(), z.unknown())
const agentSchema = z.looseObject({ permission: section.optional() }).optional()
const configSchema = z.looseObject({
  permission: section.optional(),
  agent: z.looseObject({ build: agentSchema, plan: agentSchema, explore: agentSchema }).optional(),
  experimental: section.optional(),
})

const settingsSchema = z.looseObject({ shell: z.string().optional() })

/** The last stands for MCP tools, whose names join a server's and a tool's. */
const GUARDED = ['bash', 'edit', 'webfetch', 'websearch', '*_*']

/** The program as it must be started to ask before it acts. */
export async function askingFirst(
  program: Program,
  { cwd, filesFolder }: { cwd: string; filesFolder: string },
  signal: AbortSignal,
): Promise<{ program: Program; asking?: MadeToAsk; server?: Server }> {
  const at = program.command.indexOf('acp')
  const [name = '', ...args] = program.command.slice(0, at)
  if (at < 1 || ![name, ...args].some((word) => /opencode[^/\\]*$/i.test(word))) return { program }

  const options = { cwd, env: program.env, signal, timeoutMs: LIMITS.answerMs }
  const unread = (output: string): Error =>
    conflict('acp.unreadRules', { agent: program.title, output: tail(output.trim(), 2000) })
  const debug = async <T>(schema: z.ZodType<T>, ...what: string[]): Promise<T> => {
    const { stdout, stderr } = await runProcess(name, [...args, 'debug', ...what], options)
    const { data } = schema.safeParse(parse(stdout))
    if (!data) throw unread(stderr)
    return data
  }
  // Neither answer holds the other. They are asked in turn, since two at once fail as OpenCode makes its database.
  const { permission: own } = await debug(rulesSchema, 'agent', 'build')
  const settings = await debug(settingsSchema, 'config')
  const config = configSchema.safeParse(parse(program.env.OPENCODE_CONFIG_CONTENT ?? '{}')).data
  if (!config) throw unread('')
  // Added rules win over the user's own, so those are repeated after them.
  const rules = [
    ...GUARDED.map((permission): Rule => ({ permission, pattern: '*', action: 'ask' })),
    ...own.filter(({ permission, action }) => permission !== '*' || action !== 'allow'),
  ]

  // A subagent asks where the lead does, and gains none of the lead's other tools.
  const asked = new Set(rules.filter(({ action }) => action === 'ask').map(({ permission }) => permission))
  const forSubagents = rules.filter(({ permission, action }) => asked.has(permission) || action === 'deny')
  const agent = (name: 'build' | 'plan' | 'explore', added: Rule[]): object => ({
    ...config.agent?.[name],
    permission: { ...config.agent?.[name]?.permission, ...inOrder(added) },
  })
  const shell = await shellWithoutPassword(settings.shell, program.env, join(filesFolder, 'shell'))
  const content = {
    ...config,
    ...(shell && { shell }),
    ...helpersWithoutPassword(settings, config),
    permission: { ...config.permission, ...inOrder(forSubagents) },
    agent: {
      ...config.agent,
      build: agent('build', rules),
      plan: agent('plan', rules),
      // The rule that asks about edits would hand them to this read-only subagent.
      explore: agent('explore', [{ permission: 'edit', pattern: '*', action: 'deny' }]),
    },
    // Otherwise a refused call ends its turn, and the session looks finished.
    experimental: { continue_loop_on_deny: true, ...config.experimental },
  }
  const env = { ...program.env, OPENCODE_CONFIG_CONTENT: JSON.stringify(content) }
  const asking = { mode: 'build', isForTreeline: (call: Call) => isForTreeline(call, own) }
  return { ...(await withPrivateServer({ ...program, env })), asking }
}

/** False where a rule of the user's or of OpenCode's own may be what asks, as for reading `.env`. */
function isForTreeline({ name, input }: Call, own: Rule[]): boolean {
  const tool = name.toLowerCase()
  const subject = input.command ?? input.url ?? input.query
  if (!GUARDED.includes(tool) || typeof subject !== 'string') return false
  return !own.some(
    ({ permission, pattern, action }) =>
      action === 'ask' && mayMatch(permission, tool) && mayMatch(pattern, subject),
  )
}

/** It errs towards a match, since OpenCode tries a pattern on each part of a command. */
function mayMatch(pattern: string, text: string): boolean {
  return pattern.split(/[*?]/).every((piece) => text.includes(piece.trim()))
}

/** The last rule that matches wins. Wildcards make each key new, so that merging with the user's keeps it last. */
function inOrder(rules: Rule[]): Record<string, Record<string, string>> {
  return Object.fromEntries(
    rules.map(({ permission, pattern, action }, index) => [
      permission + '*'.repeat(index + 2),
      { [pattern]: action },
    ]),
  )
}
