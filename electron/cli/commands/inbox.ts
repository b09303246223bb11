import { Option } from 'commander'
import { shortId } from '#shared/ids'
import type { Item, Question } from '#shared/inbox'
import { isFromTerminal } from '#shared/terminals'
import { callLabel } from '#shared/tool-calls'
import { repeatable } from '../arguments'
import type { Command } from '../command'
import { listItems } from '../format/items'
import { refusal, report } from '../output'
import { clientEnvironment, type Supervisor } from '../supervisor'

interface AllowFlags {
  session?: true
  always?: true
  rule?: string[]
  env?: true
  sandboxed?: true
  note?: string
}

function isNamed({ id }: Item, typed: string): boolean {
  return id.startsWith(typed.trim().toLowerCase())
}

function settledLine({ id, kind, status, tool, input, reason }: Item): string {
  // Its reason is advice on what to do, which would read as if the answer had failed.
  if (kind === 'budget')
    return `${shortId(id)} ${status}: The session ${status === 'allowed' ? 'goes on' : 'stops'}.`
  return `${shortId(id)} ${status}: ${tool === '' ? reason : callLabel({ name: tool, input })}`
}

/** A bare number picks the option that `inbox` lists under it, unless the options are numbers themselves. */
function withOptionNamed(answer: string, question: Question | undefined): string {
  const labels = question?.options.map(({ label }) => label) ?? []
  return /^\s*\d\s*$/.test(answer) && !labels.some((label) => /\d/.test(label))
    ? (labels[Number(answer) - 1] ?? answer)
    : answer
}

export function addInboxCommands(program: Command, supervisor: Supervisor): void {
  const confirm = (item: Item): void => report(item, () => [settledLine(item)])

  /** Otherwise an agent that may run `treeline` could answer its subagents' prompts, or its own. */
  async function requireUser(id: string): Promise<void> {
    if (!(await supervisor.watchesThisShell())) return
    const open = await supervisor.call('inbox.list', {})
    if (open.some((item) => isNamed(item, id) && isFromTerminal(item)))
      throw refusal(
        'conflict',
        "A terminal session's prompt cannot be answered from an agent's shell. Ask the user.",
      )
  }

  program
    .command('inbox')
    .description('list everything that waits for you')
    .action(async () => {
      const items = await supervisor.call('inbox.list', {})
      const lines = items.length > 0 ? await listItems(supervisor, items) : ['Nothing waits for you.']
      report(items, () => lines)
    })

  program
    .command('allow <item>')
    .description('allow a prompt or a plan, or run a denied call and resume its agent')
    .option('--session', 'also allow calls like it for the rest of the session')
    .option('--note <text>', 'tell the agent something along with it')
    .addOption(
      new Option(
        '--always',
        "save a rule in the project's settings, and settle all that it covers",
      ).conflicts(['session', 'note']),
    )
    .addOption(
      new Option('--rule <rule>', 'as --always, with this rule in place of the one on offer; may be repeated')
        .argParser(repeatable(String))
        .implies({ always: true })
        .conflicts(['session', 'note', 'env']),
    )
    .addOption(
      new Option('--env', "give a session this shell's values for the variables that it lacks").conflicts([
        'session',
        'always',
        'note',
      ]),
    )
    .addOption(
      new Option('--sandboxed', 'run the command in the sandbox').conflicts(['session', 'always', 'env']),
    )
    .examples('allow 7be0', 'allow --session 7be0', 'allow --always 7be0', "allow 7be0 --rule 'Bash(make *)'")
    .action(async (id: string, { session, always, rule, note, env, sandboxed }: AllowFlags) => {
      await requireUser(id)
      if (env) {
        confirm(await supervisor.call('inbox.allowWithEnvironment', { id, env: clientEnvironment() }))
        return
      }
      if (always) {
        const saved = await supervisor.call('inbox.allowAlways', { id, rules: rule })
        const why = rule ? 'it is stale, or the rule does not cover it' : 'it is stale'
        report(saved, ({ rules, file, items }) => [
          `Saved ${rules.join(', ')} in ${file}.`,
          ...items.map(settledLine),
          ...(items.some((item) => isNamed(item, id))
            ? []
            : [`This call did not run: ${why}. Allow it by itself if you still want it.`]),
        ])
        return
      }
      const scope = session ? 'session' : 'once'
      confirm(await supervisor.call('inbox.allow', { id, scope, sandboxed, note, env: clientEnvironment() }))
    })

  program
    .command('deny <item>')
    .description('refuse a prompt or a plan, or dismiss a denial')
    .option('--note <text>', 'tell the agent why, or what to do instead')
    .examples('deny 7be0 --note "Use pnpm in this repository"')
    .action(async (id: string, { note }: { note?: string }) => {
      await requireUser(id)
      confirm(await supervisor.call('inbox.deny', { id, note }))
    })

  program
    .command('answer <item>')
    .description('answer a question, or say what to change in a plan')
    .argument('<text...>', 'one answer for each question, in order, or a single one for all')
    .examples('answer 7be0 "Keep the old API"', 'answer 7be0 PostgreSQL "No, not yet"')
    .action(async (id: string, typed: string[]) => {
      await requireUser(id)
      const open = await supervisor.call('inbox.list', {})
      const item = open.find((each) => isNamed(each, id))
      const questions = item?.kind === 'question' ? item.input.questions : []
      const answers = typed.map((answer, index) => withOptionNamed(answer, questions[index]))
      confirm(await supervisor.call('inbox.answer', { id, answers }))
    })

  program
    .command('hand-back <item>')
    .description("leave a terminal session's prompt for you to answer there")
    .action(async (id: string) => {
      const item = await supervisor.call('terminals.handBack', { id })
      report(item, () => [`${shortId(item.id)} is now for the terminal to ask.`])
    })
}
