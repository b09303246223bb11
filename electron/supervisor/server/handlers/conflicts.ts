import { conflict } from '#shared/errors'
import { patchOf } from '../../../git/patch'
import { tellAgents } from '../../landing/conflicts/tell'
import { findAgent } from '../lookup'
import type { Modules } from '../modules'
import type { Handlers } from '../router'
import { checkoutOf } from './worktrees'

export function conflictHandlers(modules: Modules): Handlers<'conflicts' | 'patch'> {
  const { store, lifecycle, worktrees, conflicts } = modules
  return {
    'conflicts.refresh': async () => {
      await conflicts.refresh()
      return null
    },
    'conflicts.tell': ({ id }, { commit }) => {
      const agent = findAgent(store, id)
      return commit(() => tellAgents(store, lifecycle, store.agents.subtree(agent.id)))
    },
    'patch.get': async ({ id }) => {
      const agent = findAgent(store, id)
      const checkout = await checkoutOf(modules, agent)
      if ('kind' in checkout)
        throw conflict(checkout.kind === 'removed' ? 'patch.removed' : 'worktree.nothingToCompare')
      const { worktree } = checkout
      const [patch] = await Promise.all([
        patchOf(checkout),
        worktree && conflicts.refresh(worktree.mainCheckout),
      ])
      return { ...patch, conflicts: store.conflicts.of((worktrees.ownerFor(agent.id) ?? agent).id) }
    },
  }
}
