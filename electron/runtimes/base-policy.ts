import { dirname } from 'node:path'
import { coded } from '#shared/language/coded'
import type { Verdict } from '#shared/permissions'
import type { Profile } from '../config/profile'
import type { Policy, PolicyRule } from '../permissions/policy'
import type { FolderContext } from './runtime'

/** The tools that read, change, send or start something: all that a lost deny rule could have been about. */
const GUARDED_TOOLS = ['Bash', 'Read', 'Edit', 'WebFetch', 'WebSearch', 'Agent', 'Skill', 'mcp__*']

export function rulesFrom(
  texts: readonly string[],
  verdict: Verdict,
  source: PolicyRule['source'],
  root: string,
): PolicyRule[] {
  return texts.map((text) => ({ verdict, text, source, root }))
}

/** The policy that a folder's files and a session's options make, before any agent comes into it. */
export function basePolicy({ dataFolder, manualFolder, env }: FolderContext, profile: Profile): Policy {
  const inDoubt = profile.unreadableSettings.flatMap((path) =>
    rulesFrom(GUARDED_TOOLS, 'ask', coded('source.unreadable', { path }), profile.projectRoot),
  )
  const skillFolders = profile.skills.filter(({ trusted }) => trusted).map(({ path }) => dirname(path))
  return {
    mode: 'default',
    rules: [...profile.rules, ...inDoubt],
    canPrompt: true,
    cwd: profile.cwd,
    home: profile.home,
    extraFolders: profile.extraFolders,
    dataFolder,
    env: { ...env, ...profile.env },
    readableFolders: [manualFolder, ...new Set(skillFolders)],
    writableFolders: [],
  }
}
