import { Command as BaseCommand, Option } from 'commander'

/** Commander's command, with the parts that many of Treeline's have. */
export class Command extends BaseCommand {
  override createCommand(name?: string): Command {
    return new Command(name)
  }

  /** Ends its help. Each of `commands` is what follows `treeline`. */
  examples(...commands: string[]): this {
    return this.addHelpText('after', ['\nExamples:', ...commands].join('\n  treeline '))
  }

  choice(flags: string, description: string, choices: readonly string[], fallback?: string): this {
    return this.addOption(new Option(flags, description).choices(choices).default(fallback))
  }

  readsStdin(): this {
    this.option('--stdin', 'wait for standard input, however long it is silent')
    return this.option('--no-stdin', 'leave standard input unread')
  }
}
