import { shellWord } from '#shared/text'

/** What takes a session of Claude Code's up again in a terminal. Null if its id could be read as anything else. */
export function resumeCommand(id: string, cwd: string, platform = process.platform): string | null {
  if (!/^\w[\w-]*$/.test(id)) return null
  if (platform === 'win32') {
    // PowerShell takes curly quotes for straight ones.
    return `cd -LiteralPath '${cwd.replace(/['‘-‛]/g, '$&$&')}'; if ($?) { claude --resume ${id} }`
  }
  return `cd ${shellWord(cwd)} && claude --resume ${id}`
}
