import { TreelineError } from '#shared/errors'
import type { TrustReview } from '#shared/trust'
import { isWithin } from '../../config/paths'
import { findProject } from '../../config/project'
import { reviewTrust } from '../../config/trust-review'
import { resolveFolder } from '../agents/folders'
import type { Parts } from '../parts'
import type { Handlers } from '../server/router'
import { reloadSessions } from './context'

async function review({ sessions }: Pick<Parts, 'sessions'>, path: string): Promise<TrustReview> {
  const context = await sessions.folderContext({ cwd: path }, undefined)
  return reviewTrust(context.options.cwd, context)
}

/** Refuses if trusting `path` would now turn on anything but what the user was shown. */
export async function requireAsShown(
  parts: Pick<Parts, 'sessions'>,
  path: string,
  shown: string | undefined,
): Promise<void> {
  if (shown === undefined || (await review(parts, path)).digest === shown) return
  throw new TreelineError(
    'conflict',
    'The folder’s files changed after they were listed, so it was not trusted. Look at the list again.',
  )
}

export function trustHandlers(
  parts: Parts,
): Handlers<'folders.trust' | 'trust.list' | 'trust.review' | 'trust.revoke'> {
  const { store } = parts
  return {
    'trust.list': () => store.trust.folders().sort(),
    'trust.review': ({ path }) => review(parts, path),
    'folders.trust': async ({ path, trusted, shown }, { commit }) => {
      const { trustFolder: folder } = await findProject(await resolveFolder(path))
      if (trusted) await requireAsShown(parts, path, shown)
      const result = commit(() => {
        store.trust.set(folder, trusted)
        // A folder above it may still be trusted.
        return { folder, trusted: store.trust.folders().some((each) => isWithin(folder, each)) }
      })
      await reloadSessions(parts)
      return result
    },
    'trust.revoke': async ({ path }, { commit }) => {
      commit(() => {
        store.trust.set(path, false)
        return null
      })
      await reloadSessions(parts)
      return null
    },
  }
}
