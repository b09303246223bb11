import { hash, randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import type { AgentId } from '#shared/ids'
import { coded, worded, type Coded } from '#shared/language/coded'
import { oneLine } from '#shared/text'
import { fileFault } from '../file-faults'
import { searchTerms } from '../../store/search-terms'
import { sessionIdOf, weightOf, type ReadStats } from './protocol'
import type { Batch, Cursor, ImportedAgent } from '../../store/imports'
import { LEAD, MODEL_CALLS, modifiedAt, openingOf, sizeOf, type Source, type SourceFile } from './discover'
import type { SourceAgent } from './agent-tree'
import { checkLine, digestOf, timeOf, type Line } from './format'
import { Interpreter } from './interpreter'
import type { Liveness } from './liveness'
import { JsonLines, type JsonLine } from './json-lines'

/** A batch of this weight holds the supervisor for about 10 ms. */
const BATCH_WEIGHT = 256 * 1024

/** Claude Code's internal agents, which summarise a conversation or suggest the next prompt. */
const INTERNAL_AGENT = /^a(compact|prompt_suggestion)-/

/** Raise it when sessions that were imported already should be read and counted again. */
const READER_VERSION = 2

export function fingerprintOf({ files }: Source): string {
  const versions = files.map(({ key, size, modifiedAt: time, meta }) => [key, size, time, meta])
  return hash('sha256', JSON.stringify([READER_VERSION, versions]), 'base64')
}

/**
 * Reads one session's files into batches, and continues when they grow. It always starts from the top, since a
 * line's meaning depends on those before it, but yields only what is past the cursor.
 */
export class SessionReader {
  readonly #interpreter: Interpreter
  readonly #files = new Map<string, JsonLines>()
  /** Lines read, by file: the cursor's counts, until reading overtakes them. */
  readonly #taken: Map<string, number>
  /** The lead's lines that this reader has come across, as the cursor counts them. */
  #reached = 0
  /** The agent of each line, by its uuid. */
  readonly #owners = new Map<string, SourceAgent>()
  readonly #digests = new Map<string, number>()
  readonly #ownSummaries = new Map<string, string>()
  readonly #sent = new Map<AgentId, ImportedAgent>()
  #lastSidechain: SourceAgent | undefined
  #cursor: Cursor | undefined
  #pending: Pick<Batch, 'entries' | 'denials' | 'settled'> = { entries: [], denials: [], settled: [] }
  #pendingWeight = 0

  constructor(source: Source, cursor: Cursor | undefined) {
    this.#interpreter = new Interpreter(source)
    this.#cursor = cursor
    this.#taken = new Map(Object.entries(cursor?.lines ?? {}))
  }

  /** A later export replaces its files, so they cannot be read on from where they ended. */
  get isExport(): boolean {
    return this.#interpreter.tree.lead.exported !== undefined
  }

  get started(): ReadonlyMap<string, number> {
    return this.#interpreter.started
  }

  /** With `liveness`, an unfinished turn is under way. Without, it was cut off. */
  *read(source: Source, liveness: Liveness | null, stats: ReadStats): Generator<Batch> {
    // An export without the list of requests is older than one with it.
    if (this.#cursor?.isItemized && !source.files[0]?.head.isItemized) return
    let isWhole = true
    for (const file of source.files) {
      const lines = this.#files.get(file.key) ?? new JsonLines(file.path)
      this.#files.set(file.key, lines)
      const isShown = this.#isShown(file)
      if (isShown && file.key !== LEAD) {
        const member = this.#interpreter.tree.member(file.key)
        Object.assign(member, { meta: file.meta, teammateName: file.head.teammate?.name })
      }
      try {
        for (const line of lines.read()) {
          stats.bytes += line.bytes
          const fault = this.#take(line, source, file, isShown)
          if (fault) stats.problems.push({ path: file.path, line: line.number, ...worded(fault) })
          if (this.#pendingWeight >= BATCH_WEIGHT) yield this.#batch(source, liveness, null)
        }
      } catch (error) {
        isWhole = false
        stats.problems.push({
          path: file.path,
          ...worded(coded('import.unreadable', { cause: fileFault(error) })),
        })
      }
      // An older copy of a session that is here already has nothing to add, and its states are stale.
      if (file.key === LEAD && this.#isOlderCopy(lines)) return
    }
    if (this.#interpreter.tree.withEntries.length === 0) return
    // A live session's states are provisional, so it is to be read again even if its files stay as they are.
    yield this.#batch(source, liveness, isWhole && !liveness ? fingerprintOf(source) : null)
  }

  #isOlderCopy(lead: JsonLines): boolean {
    // An export's last lines are many, and not in the cursor, so they must not make up for missing messages.
    const reached = this.isExport ? this.#reached : lead.count
    return reached < (this.#taken.get(LEAD) ?? 0)
  }

  #isShown({ key, head, meta }: SourceFile): boolean {
    if (key === LEAD) return true
    if (key === MODEL_CALLS || INTERNAL_AGENT.test(key)) return false
    return (
      !head.seemsWarmUp || Object.keys(meta).length > 0 || this.#interpreter.tree.spawns.of(key) !== undefined
    )
  }

  /** Adds a line to the pending batch. If the line is new and invalid, returns its fault. */
  #take(read: JsonLine, source: Source, file: SourceFile, isShown: boolean): Coded | undefined {
    if ('fault' in read && read.unfinished) return read.fault
    const line = 'fault' in read ? read : checkLine(read.value)
    const isNew = read.number > (this.#taken.get(file.key) ?? 0)
    if (!('type' in line) || !closesExport(line)) {
      if (file.key === LEAD) this.#reached = read.number
      if (isNew) this.#taken.set(file.key, read.number)
    }
    if (!('type' in line)) return isNew ? line.fault : undefined

    const member = this.#ownerOf(line, file)
    const at = timeOf(line) ?? member.lastAt ?? file.head.startedAt ?? Math.floor(file.modifiedAt)
    const context = { member, at, digest: digestOf(line), label: line.uuid ?? `${file.key}:${read.number}` }
    if (!isShown) {
      this.#interpreter.countOnly(line, context)
      return undefined
    }
    if (line.uuid) {
      // Some versions write the history again when a session is resumed.
      if (this.#owners.get(line.uuid) === member && this.#digests.get(line.uuid) === context.digest)
        return undefined
      this.#digests.set(line.uuid, context.digest)
      this.#owners.set(line.uuid, member)
    }
    this.#noteTitle(line, member, source)
    member.cwd ??= line.cwd
    const { entries, denials = [] } = this.#interpreter.interpret(line, context)
    member.branches.follow(line, entries)
    if (entries.length === 0) return undefined
    Object.assign(member, {
      hasEntries: true,
      firstAt: member.firstAt ?? at,
      lastAt: Math.max(member.lastAt ?? at, at),
    })
    if (member.exported) member.exported.phase = undefined
    if (!isNew) {
      this.#pending.settled.push(...denials.filter(({ status }) => status !== 'open'))
      return undefined
    }
    this.#pending.denials.push(...denials)
    const rows = entries.map((entry) => ({
      agentId: member.id,
      at,
      body: JSON.stringify(entry),
      terms: searchTerms(entry),
    }))
    this.#pending.entries.push(...rows)
    this.#pendingWeight += weightOf(rows)
    return undefined
  }

  /** In the oldest layout, subagents' lines lie in the lead's file, each a chain from a line with no parent. */
  #ownerOf(line: Line, file: SourceFile): SourceAgent {
    const { tree } = this.#interpreter
    if (file.key !== LEAD || !line.isSidechain) return tree.member(file.key)
    if (line.agentId) return tree.member(line.agentId)
    const chain = this.#owners.get(line.parentUuid ?? '')
    const starts = line.type === 'user' && (!line.parentUuid || chain === tree.lead)
    const known = starts ? undefined : chain === tree.lead || !chain ? this.#lastSidechain : chain
    return (this.#lastSidechain = known ?? tree.member(line.uuid ?? 'sidechain'))
  }

  #noteTitle(line: Line, member: SourceAgent, { summaries }: Source): void {
    const { titles, tree } = this.#interpreter
    if (line.type === 'summary' && line.leafUuid && line.summary) {
      this.#ownSummaries.set(line.leafUuid, line.summary)
      if (this.#owners.has(line.leafUuid)) titles.offer('summary', line.summary)
    } else if (line.uuid && member === tree.lead) {
      titles.offer('summary', this.#ownSummaries.get(line.uuid) ?? summaries.get(line.uuid))
    }
  }

  #batch(source: Source, liveness: Liveness | null, fingerprint: string | null): Batch {
    const { tree, counter, titles, forkedFrom } = this.#interpreter
    const { withEntries, lead } = tree
    const title = titles.best ?? (oneLine(withEntries[0]?.task ?? '', 80) || 'Untitled session')
    const cwd = lead.cwd ?? withEntries.find((member) => member.cwd)?.cwd ?? source.folder
    const agents = tree
      .describe({ title, cwd, liveness, modifiedAt: Math.floor(modifiedAt(source)) })
      .filter((agent) => !isDeepStrictEqual(this.#sent.get(agent.id), agent))
    for (const agent of agents) this.#sent.set(agent.id, agent)
    // An agent with requests but no entries has no row, so the lead is charged.
    const requests = counter
      .takeChanged()
      .map((request) => (this.#sent.has(request.agentId) ? request : { ...request, agentId: lead.id }))
    const batch: Batch = {
      sessionId: sessionIdOf(source.identity),
      sourceId: source.id,
      leadId: lead.id,
      cwd,
      agents,
      requests,
      ...this.#pending,
      provenance: { forkedFrom, path: source.files[0]?.path ?? source.folder },
      after: this.#cursor?.token ?? null,
      cursor: {
        token: randomUUID(),
        lines: Object.fromEntries(this.#taken),
        fingerprint,
        title,
        bytes: sizeOf(source),
        isItemized: source.files[0]?.head.isItemized,
        opening: openingOf(source) ?? this.#cursor?.opening,
      },
    }
    this.#cursor = batch.cursor
    this.#pending = { entries: [], denials: [], settled: [] }
    this.#pendingWeight = 0
    return batch
  }
}

/** These lines follow the conversation, and a later export has its new messages where they stood. */
function closesExport(line: Line): boolean {
  if (line.type === 'assistant') return line.message.content.length === 0
  return line.type === 'treeline-request' || line.type === 'treeline-agent' || line.type === 'custom-title'
}
