import { TreelineError } from '#shared/errors'
import { shortId } from '#shared/ids'
import type { Params } from '#shared/methods'
import { EFFORTS } from '#shared/models'
import { PERMISSION_MODES } from '#shared/permissions'
import { parseCommand } from '#shared/slash-commands'
import { requireAgent } from '#shared/teams'
import { hasEnded, type Agent } from '#shared/sessions'
import type { Command } from '../command'
import { agentName, settingsLines } from '../format/sessions'
import { parsePath } from '../arguments'
import { pathThere } from '../machine'
import { refusal, report } from '../output'
import { withPipedInput } from '../piped-input'
import { runtimeOption } from '../session-flags'
import { clientEnvironment, type Supervisor } from '../supervisor'

export function addAgentCommands(program: Command, supervisor: Supervisor): void {
  const confirm = (done: string, agent: Agent, ...hints: string[]): void =>
    report(agent, ({ id }) => [`${done} ${shortId(id)} (${agentName(agent)}).`, ...hints])
  const halt = async (
    method: 'agents.interrupt' | 'agents.stop',
    done: string,
    id: string,
  ): Promise<void> => {
    const before = await supervisor.call('agents.get', { id })
    const agent = await supervisor.call(method, { id })
    if (agent.state === 'waiting')
      confirm('Still waiting:', agent, `To end it and its subagents: treeline stop ${shortId(agent.id)}`)
    else confirm(hasEnded(before.state) && agent.state === before.state ? 'Already ended:' : done, agent)
  }

  program
    .command('send <id>')
    .description('message a session or an agent, resuming it if it has ended')
    .argument('<text>', 'a message, /fork DIRECTIVE, /compact or a /skill')
    .option('--to <name>', 'a teammate, or another named agent of that session')
    .readsStdin()
    .examples(
      'send 3f2a "Add a test for that too" && treeline wait 3f2a',
      'send 3f2a "Skip the vendored code" --to ada',
      'send 3f2a "/fork Draft the release notes"',
    )
    .action(async (target: string, text: string, { to, stdin }: { to?: string; stdin?: boolean }) => {
      const id =
        to === undefined
          ? target
          : requireAgent(to, await supervisor.call('sessions.tree', { id: target })).id
      const message = await withPipedInput(text, stdin)
      const agent = await supervisor.call('agents.send', { id, ...message, env: clientEnvironment() })
      const asked = (await supervisor.call('inbox.list', { sessions: [agent.sessionId] })).find(
        ({ agentId, type }) => agentId === agent.id && (type === 'question' || type === 'plan'),
      )
      const hints = asked
        ? [`It is queued behind an open ${asked.type}: treeline answer ${shortId(asked.id)} TEXT`]
        : []
      confirm(parseCommand(text)?.builtIn === 'fork' ? 'Started' : 'Sent to', agent, ...hints)
    })

  program
    .command('configure <session>')
    .description("change a session's model, effort or mode, and show what it offers")
    .option('--model <model>', 'from its next request on')
    .choice('--effort <level>', 'how hard the model thinks', EFFORTS)
    .choice('--permission-mode <mode>', 'what needs asking', PERMISSION_MODES)
    .examples('configure 3f2a', 'configure 3f2a --model opus --permission-mode plan')
    .action(async (id: string, change: Omit<Params<'sessions.configure'>, 'id'>) => {
      const session = await (Object.keys(change).length > 0
        ? supervisor.call('sessions.configure', { id, ...change })
        : supervisor.call('sessions.get', { id }))
      const offer = await supervisor.call('sessions.offer', { id })
      report({ ...session, offer }, () => settingsLines(session, offer))
    })

  program
    .command('interrupt <id>')
    .description("end an agent's current turn")
    .action((id: string) => halt('agents.interrupt', 'Interrupted', id))

  program
    .command('stop <id>')
    .description('stop a session or an agent, with its subtree and their processes')
    .action((id: string) => halt('agents.stop', 'Stopped', id))

  program
    .command('retry <agent>')
    .description('start a denied agent again in the foreground, where it can ask')
    .option('--cwd <dir>', 'for an imported agent: work here, in place of the original folder', parsePath)
    .addOption(runtimeOption())
    .examples('retry 9c41; treeline wait 3f2a', 'retry 9c41 --cwd ~/code/shop')
    .action(async (id: string, { cwd: typed, runtime }: { cwd?: string; runtime?: string }) => {
      const cwd = typed && pathThere(typed, await supervisor.machineOf(id))
      const retry = await supervisor
        .call('agents.retry', { id, cwd, runtime, env: clientEnvironment() })
        .catch(async (error: unknown) => {
          const isRefused = error instanceof TreelineError && error.code === 'invalid' && !cwd && !runtime
          if (!isRefused || (await supervisor.call('sessions.get', { id })).capabilities.retry) throw error
          throw refusal('invalid', `${error.message} Name another folder with --cwd.`)
        })
      confirm('Retrying in the foreground as', retry)
    })
}
