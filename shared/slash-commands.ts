import { findSkill } from './definitions'

/**
 * Treeline's own commands. Any other `/name` is a skill's. The supervisor carries out /fork and the runtime
 * /compact, for every client. The rest are the window's.
 */
export const BUILT_IN_COMMANDS = {
  fork: { takesArgs: true, needsConversation: true },
  compact: { takesArgs: true, needsConversation: true },
  clear: { takesArgs: false, needsConversation: false },
  model: { takesArgs: true, needsConversation: false },
  agents: { takesArgs: false, needsConversation: false },
}

export type BuiltInCommand = keyof typeof BUILT_IN_COMMANDS

export interface SlashCommand {
  /** As it was typed, without the slash. */
  name: string
  args: string
  /** The built-in command that it names, whatever its letter case or character width. */
  builtIn: BuiltInCommand | undefined
}

/** The `/name` that opens a message, and the text after it. A path or a comment counts only as a skill's name. */
export function parseCommand(
  text: string,
  skills: readonly { name: string }[] = [],
): SlashCommand | undefined {
  const [, name, args = ''] = /^\s*\/(\S+)([^]*)$/.exec(text) ?? []
  if (name === undefined || (/^\*|[/\\]/.test(name) && !findSkill(name, skills))) return undefined
  const key = name.normalize('NFKC').toLowerCase()
  const builtIn = Object.hasOwn(BUILT_IN_COMMANDS, key) ? (key as BuiltInCommand) : undefined
  return { name, args: args.trim(), builtIn }
}
