import { InvalidArgumentError, type Command } from 'commander'
import { TOOL_NAMES } from '#shared/tool-calls'
import { clientEnvironment } from '../environment'
import { configWarnings, definitionTable } from '../format/config'
import { examples } from '../help'
import { report, styled, warn } from '../output'
import { addDefinitionFlags, addSessionFlags, sessionOptionsOf, type SessionFlags } from '../session-flags'
import type { Supervisor } from '../supervisor'
import { absolute, parseJsonObject } from '../values'

const VERDICT_STYLES = { allow: 'green', ask: 'yellow', deny: 'red' } as const

export function addConfigCommands(program: Command, supervisor: Supervisor): void {
  const env = clientEnvironment()

  addDefinitionFlags(program.command('agents'))
    .description('list the agent definitions in force, and the files with faults')
    .action(async (flags: SessionFlags) => {
      const config = await supervisor.call('config.inspect', { options: sessionOptionsOf(flags), env })
      report(program, config, ({ agents }) => {
        const warnings = configWarnings(config)
        return [...definitionTable(agents), ...(warnings.length > 0 ? ['', ...warnings] : [])]
      })
    })

  addSessionFlags(program.command('check'))
    .summary('say what the permission rules would decide, and why')
    .description(
      "Say what the permission rules would decide, and why. It runs nothing, and takes run's options.",
    )
    .argument('<tool>', "the tool's name, such as Bash or Edit", parseToolName)
    .argument('<input>', "the call's input, as JSON", parseJsonObject)
    .addHelpText(
      'after',
      examples(
        `check Bash '{"command": "git push --force"}'`,
        `check --permission-mode acceptEdits Edit '{"file_path": "src/app.ts"}'`,
      ),
    )
    .action(async (tool: string, input: Record<string, unknown>, flags: SessionFlags) => {
      const options = sessionOptionsOf(flags)
      warn(configWarnings(await supervisor.call('config.inspect', { options, env })))
      const verdict = await supervisor.call('permissions.check', { tool, input, options, env })
      report(program, verdict, ({ decision, reason }) => [
        [styled(VERDICT_STYLES[decision], decision), `: ${reason}`],
      ])
    })

  program
    .command('trust')
    .description("let a folder's allow rules, hooks and MCP servers take effect")
    .argument('[dir]', 'the folder (default: this one)', absolute)
    .option('--revoke', 'stop trusting it')
    .action(async (path: string | undefined, { revoke }: { revoke?: true }) => {
      const trust = await supervisor.call('folders.trust', { path: path ?? process.cwd(), trusted: !revoke })
      report(program, trust, ({ folder, trusted }) => [`${folder} is ${trusted ? 'now' : 'not'} trusted.`])
    })
}

/** `bash` would be judged as some other tool, which no Bash rule covers. */
function parseToolName(text: string): string {
  const meant = TOOL_NAMES.find((name) => name.toLowerCase() === text.toLowerCase()) ?? text
  if (meant !== text) throw new InvalidArgumentError(`Tool names are case-sensitive. Write ${meant}.`)
  return text
}
