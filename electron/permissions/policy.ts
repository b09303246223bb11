import type { Coded } from '#shared/language/coded'
import type { PermissionMode, Rule } from '#shared/permissions'
import type { Environment } from '#shared/session-options'
import { pathStyle } from './paths/style'

/** A rule whose source may be no file, such as a grant for this session. */
export type PolicyRule = Omit<Rule, 'source'> & { source: string | Coded }

/** Everything besides the call itself that the gate's decision depends on. Paths are absolute. */
export interface Policy {
  mode: PermissionMode
  rules: readonly PolicyRule[]
  /** False in the background, where a call that would prompt is denied instead. */
  canPrompt: boolean
  /** An agent above this one is in dontAsk mode, so nobody is asked whatever `mode` is. */
  underDontAsk?: boolean
  cwd: string
  home: string
  /** Working folders besides `cwd`. */
  extraFolders: readonly string[]
  /** Treeline's data folder, which tools cannot touch in any mode. */
  dataFolder: string
  /** The values of a command's variables. They are used only to deny or ask, never to allow. */
  env?: Environment
  /** Readable without asking, even inside the data folder: saved output, skills, Treeline's manual. */
  readableFolders: readonly string[]
  /** Writable without asking in every mode but plan: the agent's own memory. */
  writableFolders: readonly string[]
  /** Set if `cwd` is in a worktree. The agent must neither change its main checkout nor aim git at that. */
  worktree?: { path: string; mainCheckout: string }
}

/** The policy with its paths in POSIX form. */
export function withPosixPaths(policy: Policy): Policy {
  const { fromNative } = pathStyle
  const { worktree } = policy
  return {
    ...policy,
    rules: policy.rules.map((rule) => ({ ...rule, root: fromNative(rule.root) })),
    cwd: fromNative(policy.cwd),
    home: fromNative(policy.home),
    extraFolders: policy.extraFolders.map(fromNative),
    dataFolder: fromNative(policy.dataFolder),
    readableFolders: policy.readableFolders.map(fromNative),
    writableFolders: policy.writableFolders.map(fromNative),
    worktree: worktree && {
      path: fromNative(worktree.path),
      mainCheckout: fromNative(worktree.mainCheckout),
    },
  }
}
