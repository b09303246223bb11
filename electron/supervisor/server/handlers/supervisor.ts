import { isNewer, type Build } from '#shared/builds'
import type { DataFolder } from '../../../client/data-folder'
import { launchDemo } from '../../../demo/launch'
import type { Credentials } from '../../credentials/credentials'
import type { Handover } from '../../daemon/handover'
import type { Store } from '../../store/store'
import type { WorkerPool } from '../../workers/pool'
import type { Feed } from '../feed'
import type { Handlers } from '../router'

interface Dependencies {
  store: Store
  folder: DataFolder
  build: Build
  handover: Handover
  credentials: Credentials
  pool: WorkerPool
  feed: Feed
  url: () => string
  stop: () => void
}

export function supervisorHandlers(
  deps: Dependencies,
): Handlers<'status' | 'overview' | 'upgrade' | 'shutdown' | 'demo'> {
  const { store, folder, build, handover, credentials, pool, feed, url, stop } = deps
  let demo: ReturnType<typeof launchDemo> | undefined

  return {
    status: () => ({
      pid: process.pid,
      url: url(),
      dataFolder: folder.root,
      build,
      upgrade: handover.pending,
      failedUpgrade: handover.failedBuild ?? null,
      paused: store.spending.isPaused,
      workers: pool.status(),
    }),
    'overview.subscribe': async (_params, { caller }) => {
      await credentials.findDefault()
      caller.signal.throwIfAborted()
      const overview = feed.overview()
      caller.followOverview()
      return overview
    },
    upgrade: (successor) => ({
      isImminent: isNewer(successor.build, build) && handover.request(successor),
    }),
    shutdown: () => {
      // Deferred, so that the answer is sent first.
      setImmediate(stop)
      return null
    },
    'demo.start': async () => {
      if (!demo) {
        demo = launchDemo(process.env)
        const forget = (): void => (demo = undefined)
        demo.then(({ ended }) => ended).then(forget, forget)
      }
      return { url: (await demo).url }
    },
  }
}
