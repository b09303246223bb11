import { once } from 'node:events'
import type { ArchiveFilter, ArchivePage, Facets } from '#shared/archive'
import { codedOf, invalid, notFound, TreelineError } from '#shared/errors'
import type { AgentId } from '#shared/ids'
import { pathOn } from '#shared/machines'
import type { CheckedParams, Method, Results } from '#shared/methods'
import { END_OF_TIME, type Answered } from '#shared/protocol'
import type { Session } from '#shared/sessions'
import { oneLine } from '#shared/text'
import { isRecord } from '#shared/validation'
import { writeExport } from '../archive/export/export'
import { typedPath } from '../agents/folders'
import { periodOf } from '../insights/usage'
import { isKnown } from '../server/lookup'
import type { Ask, Caller, CheckedRequest } from '../server/router'
import type { Store } from '../store/store'
import { combineCosts, combineFacets, combineHits, combinePages, combineUsage, type Answer } from './combine'
import { PATIENCE_MS, type Link } from './link'
import type { Machines } from './machines'
import { loadSession, pageOf, sessionIn } from './pages'
import { Subscriptions } from './subscriptions'

const MAX_PAGE = 500

/** These carry a key, or are about this supervisor or this desktop. */
const HERE_ONLY =
  /^(key\.|machines\.|peer\.|overview\.(subscribe|page)$|status$|upgrade$|shutdown$|demo\.|terminals\.ask$|folders\.open$)/

/** Names that hold a session's id, so that no export from another machine can replace a file of the user's. */
const EXPORT_PATH = /^([\w-]+\/)?[\da-f-]{32,}(\.md|\.jsonl|\/subagents\/[\w-]+\.(jsonl|meta\.json))$/

interface Gathered<Result> {
  others: Answer<Result>[]
  unanswered: string[]
}

type Wait = CheckedParams<'sessions.wait'>

type ForAll = {
  [M in Method]?: (
    params: CheckedParams<M>,
    here: Ask,
    request: CheckedRequest,
  ) => Promise<Answered<Results[M]>>
}

/**
 * Decides which machines a request is for: the one that it names, the one that has its id, or all of them. The
 * handlers never know that there are other machines, and neither need a client.
 */
export class Gateway {
  readonly #store: Store
  readonly #machines: Machines
  readonly #subscriptions = new WeakMap<Link, Subscriptions>()

  constructor(store: Store, machines: Machines) {
    this.#store = store
    this.#machines = machines
  }

  /** Undefined for a request that is this machine's alone, which is then answered in the same tick. */
  answer(request: CheckedRequest, here: Ask): Promise<Answered<unknown>> | undefined {
    const { method, machine } = request
    if (machine === null || /^(machines\.|folders\.open$)/.test(method)) return undefined
    if (machine !== undefined) {
      if (HERE_ONLY.test(method)) throw invalid('machine.hereOnly', { method })
      return this.#forward(this.#machines.named(machine), request)
    }
    if (this.#machines.links.length === 0) return undefined
    const forAll = this.#forAll[method]
    if (forAll) return forAll(request.params as never, here, request)
    if (HERE_ONLY.test(method)) return undefined
    const ids = idsIn(request.params)
    return ids.every((id) => this.#isOnlyHere(id)) ? undefined : this.#byIds(ids, request, here)
  }

  async #byIds(ids: string[], request: CheckedRequest, here: Ask): Promise<Answered<unknown>> {
    const [link, another] = new Set(await Promise.all(ids.map((id) => this.#locate(id))))
    if (another !== undefined) throw invalid('machine.mixed')
    if (link) return this.#forward(link, request)
    try {
      return { result: await here(request.method, request.params as never) }
    } catch (error) {
      const names = this.#machines.absent
      const mayBeThere = error instanceof TreelineError && error.code === 'not-found' && names.length > 0
      throw mayBeThere ? notFound('machine.notFound', { cause: codedOf(error), names }) : error
    }
  }

  async #forward(link: Link, { id, method, params, caller }: CheckedRequest): Promise<Answered<unknown>> {
    switch (method) {
      case 'overview.session':
        return { result: await loadSession(link, params.id) }
      case 'transcript.subscribe':
        return { result: await this.#subscriptionsOf(link).followTranscript(params, caller) }
      case 'transcript.unsubscribe': {
        const agentId = link.isConnected ? (await link.call('agents.get', params)).id : (params.id as AgentId)
        this.#subscriptionsOf(link).leaveTranscript(agentId, caller)
        return { result: null }
      }
      case 'commands.subscribe':
        return { result: await this.#subscriptionsOf(link).followCommands(params.id, caller) }
      case 'sessions.wait':
        return { result: await this.#waitOn(link, params, caller) }
      case 'merges.wait':
        return { result: await link.persist(() => link.call(method, params), caller.signal) }
      case 'sessions.export': {
        const files = await link.call('peer.export', { id: params.id, format: params.format })
        const stray = files.find(({ path }) => !EXPORT_PATH.test(path))
        if (stray) throw invalid('machine.misread', { name: link.name, cause: oneLine(stray.path, 200) })
        return { result: { files: await writeExport(files, typedPath(params.folder)) } }
      }
      default:
        return { result: await link.call(method, params, { id, signal: caller.signal }) }
    }
  }

  #subscriptionsOf(link: Link): Subscriptions {
    const subscriptions = this.#subscriptions.get(link) ?? new Subscriptions(link)
    this.#subscriptions.set(link, subscriptions)
    return subscriptions
  }

  #isOnlyHere(id: string): boolean {
    if (this.#store.hasId(id)) return true
    return isKnown(this.#store, id) && this.#mirroring(id).length === 0 && !this.#machines.links.some(isPaged)
  }

  #mirroring(prefix: string): Link[] {
    return this.#machines.links.filter(({ mirror }) => mirror.hasPrefix(prefix.toLowerCase()))
  }

  /** Null for this machine, which is also the one to say that nobody has the id. */
  async #locate(id: string): Promise<Link | null> {
    if (this.#isOnlyHere(id)) return null
    const { links } = this.#machines
    const mirroring = this.#mirroring(id)
    const owner = mirroring.find(({ mirror }) => mirror.has(id))
    if (owner) return owner
    const isHere = isKnown(this.#store, id)
    // A prefix must not settle on one session only because another that it fits has not been loaded.
    const unsure = isHere || mirroring.length > 0 ? links.filter(isPaged) : links
    const [link = null, another] = new Set([...mirroring, ...(await this.#holding(id, unsure))])
    if (another || (link && isHere)) throw invalid('machine.ambiguous', { id: oneLine(id, 60) })
    return link
  }

  /** Asks the machines about an id that their mirrors may lack. */
  async #holding(id: string, links: Link[]): Promise<Link[]> {
    const found: Link[] = []
    const isWhole = Promise.withResolvers<undefined>()
    const asking = links.map(async (link) => {
      const match = (await link.promptly(() => link.call('peer.find', { id }))) ?? 'none'
      if (match !== 'none') found.push(link)
      if (match === 'whole') isWhole.resolve(undefined)
    })
    await Promise.race([Promise.allSettled(asking), isWhole.promise])
    return found
  }

  /** Asks the other machines at once. */
  async #gather<Result>(question: (ask: Ask, link: Link) => Promise<Result>): Promise<Gathered<Result>> {
    const { links } = this.#machines
    const answers = new Map<Link, Result>()
    const signal = AbortSignal.timeout(PATIENCE_MS)
    const asking = links.map(async (link) => {
      answers.set(link, await question((method, params) => link.call(method, params, { signal }), link))
    })
    await Promise.race([Promise.allSettled(asking), once(signal, 'abort')])
    return {
      others: [...answers].map(([{ name }, result]) => ({ machine: name, result })),
      unanswered: links.filter((link) => !answers.has(link)).map(({ name }) => name),
    }
  }

  async #askAll<Part, Result>(
    here: Ask,
    question: (ask: Ask, machine: string | null) => Promise<Part>,
    combine: (parts: [Part, ...Part[]]) => Result,
  ): Promise<Answered<Result>> {
    const [own, { others, unanswered }] = await Promise.all([
      question(here, null),
      this.#gather((ask, { name }) => question(ask, name)),
    ])
    return { result: combine([own, ...others.map(({ result }) => result)]), unanswered }
  }

  /** Once the time is up, a machine that is offline answers as it was last seen. */
  async #waitOn(link: Link, { ids, timeoutSeconds }: Wait, { signal }: Caller): Promise<Session[]> {
    if (timeoutSeconds === undefined) return link.persist(() => link.call('sessions.wait', { ids }), signal)
    const deadline = performance.now() + timeoutSeconds * 1000
    const timeout = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000))
    const wait = (): Promise<Session[]> =>
      link.call('sessions.wait', { ids, timeoutSeconds: Math.max(0, deadline - performance.now()) / 1000 })
    return link.persist(wait, AbortSignal.any([signal, timeout])).catch((error: unknown) => {
      const seen = ids.flatMap((id) => sessionIn(link.rows, id) ?? [])
      if (timeout.aborted && seen.length === ids.length) return seen
      throw error
    })
  }

  readonly #forAll: ForAll = {
    'overview.page': async (params, here) => {
      await this.#machines.loadPages(params.before, params.finished)
      // All is read in one tick, so no change comes between the page and its answer.
      return { result: pageOf([await here('overview.page', params), ...this.#machines.pages()], params) }
    },
    'sessions.list': async (params, here) => {
      const newestFirst = (lists: Session[][]): Session[] => {
        const byId = new Map(
          lists
            .flat()
            .reverse()
            .map((session) => [session.id, session]),
        )
        return [...byId.values()].reverse().sort((a, b) => b.createdAt - a.createdAt)
      }
      // A machine that does not answer is listed as it was last seen.
      const mirrored = (): Session[][] => this.#machines.pages().map(({ sessions }) => sessions.reverse())
      if (params.all)
        return this.#askAll(
          here,
          (ask) => ask('sessions.list', params),
          (all) => newestFirst([...all, ...mirrored()]),
        )
      await this.#machines.tried()
      await this.#machines.loadPages(END_OF_TIME, Infinity)
      const missing = this.#machines.links.filter((link) => !link.isAnswering || isPaged(link))
      return {
        result: newestFirst([await here('sessions.list', params), ...mirrored()]),
        unanswered: missing.map(({ name }) => name),
      }
    },
    'inbox.list': async (params, here) => {
      // The mirrors answer at no cost, but just after a start they are still being filled.
      await this.#machines.tried()
      const mirrored = this.#machines.links
        .flatMap(({ mirror }) => mirror.items)
        .filter(({ sessionId }) => params.sessions?.some((id) => sessionId.startsWith(id)) ?? true)
      const result = [...(await here('inbox.list', params)), ...mirrored].sort(
        (a, b) => a.createdAt - b.createdAt,
      )
      return { result, unanswered: this.#machines.absent }
    },
    'sessions.wait': async ({ ids, timeoutSeconds }, here, { caller }) => {
      const places = await Promise.all(
        ids.map(async (id, index) => ({ id, index, link: await this.#locate(id) })),
      )
      const result: Session[] = []
      const waits = [...Map.groupBy(places, ({ link }) => link)].map(async ([link, group]) => {
        const own = { ids: group.map(({ id }) => id), timeoutSeconds }
        const sessions = await (link ? this.#waitOn(link, own, caller) : here('sessions.wait', own))
        for (const [at, session] of sessions.entries()) result[group[at]?.index ?? 0] = session
      })
      await Promise.all(waits)
      return { result }
    },
    'archive.list': ({ filter, offset, limit }, here) =>
      this.#askAll(
        here,
        (ask, machine) => firstSessions(ask, filterOn(machine, filter), offset + limit),
        (pages) => combinePages(pages, offset, limit),
      ),
    'archive.facets': (_, here) => this.#askAll(here, facetsOn, combineFacets),
    'archive.search': (params, here) =>
      this.#askAll(
        here,
        (ask, machine) => ask('archive.search', { ...params, filter: filterOn(machine, params.filter) }),
        (all) => combineHits(all, params.limit),
      ),
    'archive.unknownIds': async (params, here) => {
      const ids = await here('archive.unknownIds', params)
      const { others, unanswered } = await this.#gather((ask) => ask('archive.unknownIds', { ids }))
      const isUnknown = (id: string): boolean => others.every(({ result }) => result.includes(id))
      return { result: unanswered.length > 0 ? [] : ids.filter(isUnknown), unanswered }
    },
    'usage.report': async (params, here) => {
      const own = await here('usage.report', params)
      // It may be another day there.
      const { source, allSessions } = params
      const period = { since: own.byDay[0]?.key, until: own.byDay.at(-1)?.key, source, allSessions }
      const { others, unanswered } = await this.#gather((ask) => ask('usage.report', period))
      return { result: combineUsage(own, others, periodOf(params).maxSessions), unanswered }
    },
    'usage.since': (params, here) => this.#askAll(here, (ask) => ask('usage.since', params), combineCosts),
    'spending.pause': (params, here) =>
      this.#askAll(
        here,
        (ask) => ask('spending.pause', params),
        ([own]) => own,
      ),
  }
}

/** Whether it has live sessions that its mirror lacks, and can be asked about them. */
function isPaged({ since }: Link): boolean {
  return since > 0
}

/** By the protocol's convention, `id` and `ids` are those of sessions, agents or items. */
function idsIn(params: unknown): string[] {
  const ids: unknown[] = isRecord(params) ? [params.id, params.ids].flat() : []
  return ids.filter((id) => typeof id === 'string')
}

async function facetsOn(ask: Ask, machine: string | null): Promise<Facets> {
  const facets = await ask('archive.facets', {})
  return {
    ...facets,
    project: facets.project.map((each) => ({ ...each, value: pathOn(machine, each.value) })),
  }
}

/** A project is named as `pathOn` spells it. That of another machine becomes one that no session has. */
function filterOn(machine: string | null, filter: ArchiveFilter): ArchiveFilter {
  const { project } = filter
  if (project === undefined) return filter
  const prefix = pathOn(machine, '')
  return { ...filter, project: project.startsWith(prefix) ? project.slice(prefix.length) : `:${project}` }
}

async function firstSessions(ask: Ask, filter: ArchiveFilter, count: number): Promise<ArchivePage> {
  const sessions: Session[] = []
  for (;;) {
    const limit = Math.min(count - sessions.length, MAX_PAGE)
    const page = await ask('archive.list', { filter, offset: sessions.length, limit })
    sessions.push(...page.sessions)
    if (page.sessions.length < limit || sessions.length >= count) return { sessions, total: page.total }
  }
}
