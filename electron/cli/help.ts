/** The end of a command's help. Each of `commands` is what follows `treeline`. */
export function examples(...commands: string[]): string {
  return `\nExamples:\n${commands.map((command) => `  treeline ${command}`).join('\n')}`
}
