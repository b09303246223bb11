import type { BackgroundCommand } from '#shared/commands'
import { conflict } from '#shared/errors'
import { firstFew } from '#shared/language/coded'
import { oneLine } from '#shared/text'
import { realPathOf } from '../../git/project'
import type { Worktree } from '../../git/worktree'
import type { Commands } from '../agents/commands'
import { isRunning } from '../store/agents'
import type { Store } from '../store/store'
import type { TerminalGuard } from './terminal-guard'

interface Dependencies {
  store: Store
  commands: Commands
  dispatcher: { stopCommands: (commands: BackgroundCommand[]) => Promise<void> }
  terminals: TerminalGuard
}

/** Who is using a checkout whose files are about to change: agents, their background commands, and terminals. */
export class Occupants {
  readonly #deps: Dependencies

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  requireNoAgent({ path }: Pick<Worktree, 'path'>): void {
    if (this.#deps.store.agents.inFolder(path).some(isRunning)) throw conflict('worktree.inUse')
  }

  /** For a worktree that is to be removed. */
  async requireNone(worktree: Worktree): Promise<void> {
    this.requireNoAgent(worktree)
    const commands = this.commandsIn(worktree)
    if (commands.length > 0) throw conflict('worktree.commandRuns', { commands: firstFew(commands) })
    await this.#deps.terminals.requireUnused(worktree)
  }

  /** For the checkout that `merged` goes into. */
  async requireIdle(checkout: string, merged: Worktree): Promise<void> {
    const { store, terminals } = this.#deps
    const top = await realPathOf(checkout)
    if (top === (await realPathOf(merged.path))) throw conflict('merge.intoItself')
    if (checkout !== merged.mainCheckout && store.agents.inFolder(top).some(isRunning))
      throw conflict('merge.targetInUse', { folder: checkout })
    await terminals.requireIdle(checkout)
  }

  /** The command lines of the background commands that run there. */
  commandsIn(worktree: Worktree): string[] {
    return this.#running(worktree).map(({ command }) => oneLine(command, 120))
  }

  async stopCommands(worktree: Worktree): Promise<void> {
    this.requireNoAgent(worktree)
    await this.#deps.dispatcher.stopCommands(this.#running(worktree))
  }

  #running({ path }: Worktree): BackgroundCommand[] {
    const { store, commands } = this.#deps
    return store.agents
      .inFolder(path)
      .flatMap(({ id, sessionId }) => commands.running(sessionId).filter(({ agentId }) => agentId === id))
  }
}
