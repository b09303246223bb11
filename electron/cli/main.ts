import { Command } from 'commander'

await new Command('treeline').description('Supervise many AI agent sessions at once.').parseAsync()
