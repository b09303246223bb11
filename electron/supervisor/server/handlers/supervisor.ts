import { isNewer } from '#shared/builds'
import { launchDemo } from '../../../demo/launch'
import type { Handlers } from '../router'
import type { Modules } from '../modules'

export function supervisorHandlers(
  modules: Modules,
): Handlers<'status' | 'overview' | 'upgrade' | 'shutdown' | 'demo'> {
  const { store, folder, build, handover, credentials, pool, feed, terminalPrompts, machines, url, stop } =
    modules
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
    'overview.subscribe': async ({ followsInbox }, { caller }) => {
      await credentials.findDefault({ asksAgain: followsInbox })
      caller.signal.throwIfAborted()
      const overview = feed.overview(machines.rows())
      caller.followOverview({ isPeer: false })
      if (followsInbox) for (const holder of [terminalPrompts, machines]) holder.holdFor(caller.signal)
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
