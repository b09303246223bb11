import { z } from 'zod'
import type { Definition } from '#shared/definitions'
import { EFFORTS } from '#shared/models'
import { oneLine } from '#shared/text'
import type { Agent } from '../agent'
import type { Tool } from '../tools/tool'
import { assign } from './assignment'
import { findDefinition, startableAgents } from './definitions'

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
  isolation: z
    .literal('worktree')
    .optional()
    .describe('Give it a git worktree of its own, branched from the default branch.'),
})

function describe(definitions: readonly Definition[]): string {
  const listing = definitions.map(
    ({ name, description, tools }) =>
      `- ${name}: ${description} (Tools: ${tools ? tools.join(', ') || 'none' : 'all'})`,
  )
  return `Starts a subagent with a context of its own. You get its final report and nothing else, and the user does not read that report unless you pass it on.

Choose the agent whose description fits the work:
${listing.join('\n')}

It knows nothing of this conversation, so write a brief that stands alone:
- Goal: what to achieve and why, with the facts and paths that you already have.
- Output format: what its report should hold.
- Tool guidance: where to look, and which tools or commands to use.
- Boundaries: what not to touch, and when to stop.

Several calls in one reply run in parallel; give them separate files. A subagent blocks you until it reports, and can ask the user for permission. One in the background runs beside you but cannot ask, so whatever is not already allowed is denied: keep work that needs approval in the foreground. Never poll for a report.`
}

export function agentTool(agent: Agent): Tool<z.infer<typeof input>> {
  const definitions = startableAgents(agent)
  return {
    name: 'Agent',
    description: describe(definitions),
    input,
    concurrent: true,
    async run(
      { description, prompt, subagent_type, model, effort, run_in_background, isolation },
      { callId },
    ) {
      const definition = findDefinition(
        subagent_type?.trim() ? subagent_type : 'general-purpose',
        definitions,
      )
      const wishes = { model, effort, background: run_in_background, isolated: isolation === 'worktree' }
      await agent.host.delegate(
        callId,
        assign(agent.session, definition, {
          ...wishes,
          description: oneLine(description, 120),
          task: prompt,
        }),
      )
      return null
    },
  }
}
