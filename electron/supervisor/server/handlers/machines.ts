import { homedir } from 'node:os'
import { text } from 'node:stream/consumers'
import { exportedFiles } from '../../archive/export/export'
import type { ExportFile } from '../../archive/export/exported'
import { configuredHosts } from '../../machines/ssh'
import { findAgent, isKnown } from '../lookup'
import type { Modules } from '../modules'
import type { Caller, Handlers } from '../router'

export function machineHandlers({ machines }: Modules): Handlers<'machines'> {
  return {
    'machines.list': async () => {
      await machines.tried()
      return machines.list()
    },
    'machines.hosts': () => configuredHosts(homedir()),
    'machines.add': async ({ env, ...address }, { commit }) => {
      const { machine } = await machines.add(address, env)
      return commit(() => machine)
    },
    'machines.connect': async ({ name, env }) => {
      const link = machines.named(name)
      await machines.connect(link, env)
      return link.machine
    },
    'machines.install': async ({ name, env }, { commit }) => {
      const link = machines.named(name)
      await machines.install(link, env)
      return commit(() => link.machine)
    },
    'machines.remove': async ({ name }, { commit }) => {
      await machines.remove(machines.named(name))
      return commit(() => machines.list())
    },
  }
}

/** What another machine's supervisor asks of this one, besides what any client does. */
export function peerHandlers(modules: Modules): Handlers<'peer'> {
  const { store, views, feed, machines, build, terminalPrompts, archive } = modules
  const holds = new WeakMap<Caller, AbortController>()

  return {
    'peer.subscribe': ({ since, held }, { caller }) => {
      const { run } = machines
      const overview = feed.ownOverview(since?.run === run ? since.seq : undefined, since?.open ?? [], held)
      caller.followOverview({ isPeer: true })
      return { ...overview, run, build }
    },
    'peer.follow': ({ followsInbox }, { caller }) => {
      const earlier = holds.get(caller)
      const hold = new AbortController()
      holds.set(caller, hold)
      if (followsInbox) terminalPrompts.holdFor(AbortSignal.any([caller.signal, hold.signal]))
      earlier?.abort()
      return null
    },
    'peer.find': ({ id }) => (store.hasId(id) ? 'whole' : isKnown(store, id) ? 'prefix' : 'none'),
    'peer.export': ({ id, format }) => {
      const { sessionId } = findAgent(store, id)
      const files = exportedFiles(store, views.session(sessionId), format)
      return archive.housekeeping.keepDuring(sessionId, readWhole(files))
    },
  }
}

async function readWhole(files: ExportFile[]): Promise<{ path: string; text: string }[]> {
  const whole = []
  for (const file of files)
    whole.push({ path: file.path, text: typeof file.text === 'string' ? file.text : await text(file.text) })
  return whole
}
