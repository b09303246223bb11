import { z } from 'zod'
import { EFFORTS } from '#shared/models'
import { agentNameSchema } from '#shared/teams'
import { oneLine } from '#shared/text'
import { textBlock } from '#shared/transcript'
import type { NativeHost } from '../../native-host'
import type { OwnCommands } from '../tools/background-commands'
import type { Tool } from '../tools/tool'
import { assign, asTeammate, type Parent } from './assignment'
import { chooseAgent, type Startable } from './definitions'

const input = z.object({
  description: z.string().trim().min(1).describe('The task in three to six words, shown to the user.'),
  prompt: z.string().trim().min(1).describe('The whole brief.'),
  subagent_type: z.string().optional().describe('The agent to start. The default is general-purpose.'),
  model: z
    .string()
    .optional()
    .describe("sonnet, opus, haiku, fable or a full id. Leave it out to use the agent's own."),
  effort: z.enum(EFFORTS).optional(),
  run_in_background: z
    .boolean()
    .optional()
    .describe('Return at once, and get the report later as a message.'),
  name: agentNameSchema.optional().describe('One word, for SendMessage and TaskStop to call it by.'),
  teammate: z.boolean().optional().describe('Start it as a teammate, which needs a name.'),
  isolation: z
    .literal('worktree')
    .optional()
    .describe('Give it a git worktree of its own, branched from the default branch.'),
})

const FORK =
  '- fork: A copy of you with this whole conversation, in the background. It reads your cache, so it is cheap and needs only a short directive. Use it for side work that depends on what you have learned.'

function describe({ definitions, mayFork }: Startable): string {
  const listing = definitions.map(
    ({ name, description, tools }) =>
      `- ${name}: ${description} (Tools: ${tools ? tools.join(', ') || 'none' : 'all'})`,
  )
  return `Starts a subagent with a context of its own. You get its report and none of its tool results, and the user does not read that report unless you pass it on.

Choose the agent whose description fits the work:
${[...listing, ...(mayFork ? [FORK] : [])].join('\n')}

Unless it is a fork, it knows nothing of this conversation, so write a brief that stands alone:
- Goal: what to achieve and why, with the facts and paths that you already have.
- Output format: what its report should hold.
- Tool guidance: where to look, and which tools or commands to use.
- Boundaries: what not to touch, and when to stop.

Several calls in one reply run in parallel; give them separate files. A subagent blocks you until it reports, and can ask the user for permission. One in the background runs beside you but cannot ask, so whatever is not already allowed is denied: keep work that needs approval in the foreground. Never poll for a report.

For long work whose parts must talk to each other, a session's lead can start teammates. Each is a session of its own that shares your task list, exchanges messages, and can ask the user. You hear when one goes idle, and TaskStop shuts it down.`
}

export function agentTool(
  host: Pick<NativeHost, 'delegate'>,
  parent: Parent,
  startable: () => Startable,
): Tool<z.infer<typeof input>> {
  return {
    name: 'Agent',
    description: describe(startable()),
    input,
    concurrent: true,
    delegates: true,
    async run(given, { callId }) {
      const { name, teammate, model, effort } = given
      const type = given.subagent_type?.trim() ? given.subagent_type.trim() : 'general-purpose'
      const definition = chooseAgent(type, startable())
      const assignment = assign(parent, definition, {
        description: oneLine(given.description, 120),
        task: given.prompt,
        model,
        effort,
        background: given.run_in_background,
        isolated: given.isolation === 'worktree',
      })
      if (!teammate) await host.delegate(callId, { ...assignment, name })
      else if (name && definition) {
        const asMember = { kind: 'teammate', definition: asTeammate(definition), background: false } as const
        await host.delegate(callId, { ...assignment, name, ...asMember })
      } else throw new Error('A teammate needs a name, and cannot be a fork.')
      return null
    },
  }
}

const stopInput = z.object({
  task_id: z
    .string()
    .trim()
    .min(1)
    .describe("A background command's task id, or an agent's name or agentId."),
})

export function taskStopTool(
  host: Pick<NativeHost, 'stopAgent'>,
  commands: OwnCommands,
): Tool<z.infer<typeof stopInput>> {
  return {
    name: 'TaskStop',
    description:
      'Stops a background command, a subagent or a teammate that you started, with everything that it started in turn.',
    input: stopInput,
    concurrent: false,
    async run({ task_id }) {
      const wasCommand = await commands.stop(task_id)
      const text = wasCommand ? `The command ${task_id} was stopped.` : await host.stopAgent(task_id)
      return { content: [textBlock(text)] }
    },
  }
}
