import { isNewer } from '#shared/builds'
import { launchDemo } from '../../../demo/launch'
import type { Handlers } from '../router'
import type { Modules } from '../modules'

export function supervisorHandlers(modules: Modules): Handlers<'status' | 'upgrade' | 'shutdown' | 'demo'> {
  const { store, folder, build, handover, pool, url, stop } = modules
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
