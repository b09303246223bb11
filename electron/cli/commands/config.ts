import { InvalidArgumentError, Option } from 'commander'
import { TOOL_NAMES } from '#shared/tool-calls'
import type { Command } from '../command'
import { configWarnings, definitionTable, trustListing } from '../format/config'
import { absolute, parseJsonObject } from '../arguments'
import { refusal, report, styled, wantsJson, warn } from '../output'
import { addDefinitionFlags, addSessionFlags, sessionOptionsOf, type SessionFlags } from '../session-flags'
import { clientEnvironment, type Supervisor } from '../supervisor'
import { typesYes } from '../terminal/ask'
import { currentFolder } from '../machine'

const VERDICT_STYLES = { allow: 'green', ask: 'yellow', deny: 'red' } as const

export function addConfigCommands(program: Command, supervisor: Supervisor): void {
  const env = clientEnvironment()

  addDefinitionFlags(program.command('agents'))
    .description('list the agent definitions in force, and the files with faults')
    .action(async (flags: SessionFlags) => {
      const config = await supervisor.call('config.inspect', { options: sessionOptionsOf(flags), env })
      report(config, ({ agents }) => {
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
    .examples(
      `check Bash '{"command": "git push --force"}'`,
      `check --permission-mode acceptEdits Edit '{"file_path": "src/app.ts"}'`,
    )
    .action(async (tool: string, input: Record<string, unknown>, flags: SessionFlags) => {
      const options = sessionOptionsOf(flags)
      warn(configWarnings(await supervisor.call('config.inspect', { options, env })))
      const verdict = await supervisor.call('permissions.check', { tool, input, options, env })
      report(verdict, ({ decision, reason }) => [[styled(VERDICT_STYLES[decision], decision), `: ${reason}`]])
    })

  program
    .command('trust')
    .description("list a folder's allow rules, hooks and MCP servers, and let them take effect")
    .argument('[dir]', 'the folder (default: this one)', absolute)
    .addOption(new Option('--dry-run', 'only list what trusting it would turn on').conflicts('revoke'))
    .option('-y, --yes', 'do not ask, even at a terminal')
    .option('--revoke', 'stop trusting it')
    .action(async (dir: string | undefined, flags: { dryRun?: true; yes?: true; revoke?: true }) => {
      const path = dir ?? currentFolder()
      if (flags.revoke) {
        const trust = await supervisor.call('folders.trust', { path, trusted: false })
        report(trust, ({ folder, trusted }) => [
          trusted ? `${folder} is still trusted, since a folder above it is.` : `${folder} is not trusted.`,
        ])
        return
      }
      const review = await supervisor.call('trust.review', { path })
      if (flags.dryRun) {
        report(review, trustListing)
        return
      }
      warn(trustListing(review))
      const hasNews =
        !review.trusted && (review.grants.length > 0 || review.isPartial || review.folder !== review.path)
      const mayAsk = process.stdin.isTTY && process.stdout.isTTY && !wantsJson() && !flags.yes
      if (hasNews && mayAsk && !(await typesYes('Type yes to trust it: ')))
        throw refusal('conflict', 'Nothing was trusted.')
      const trust = await supervisor.call('folders.trust', { path, shown: review.digest })
      report(trust, ({ folder }) => [`${folder} is now trusted.`])
    })
}

/** `bash` would be judged as some other tool, which no Bash rule covers. */
function parseToolName(text: string): string {
  const meant = TOOL_NAMES.find((name) => name.toLowerCase() === text.toLowerCase()) ?? text
  if (meant !== text) throw new InvalidArgumentError(`Tool names are case-sensitive. Write ${meant}.`)
  return text
}
