import type { PermissionMode, Rule } from '#shared/permissions'

/** Everything besides the call itself that the gate's decision depends on. Paths are absolute. */
export interface Policy {
  mode: PermissionMode
  rules: readonly Rule[]
  /** False in the background, where a call that would prompt is denied instead. */
  canPrompt: boolean
  cwd: string
  home: string
  /** Working folders besides `cwd`. */
  extraFolders: readonly string[]
  /** Treeline's data folder, which tools cannot touch in any mode. */
  dataFolder: string
  /** Readable without asking, even inside the data folder: saved output, skills, Treeline's manual. */
  readableFolders: readonly string[]
  /** Writable without asking in every mode but plan: the agent's own memory. */
  writableFolders: readonly string[]
  /** Set for an agent in a worktree: the checkout that it must neither change nor aim git at. */
  mainCheckout?: string
}
