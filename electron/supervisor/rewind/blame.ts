import { join, resolve } from 'node:path'
import type { SkipReason } from '#shared/rewind'
import { canonicalToolName, TOOL_NAMES } from '#shared/tool-calls'
import type { Reports } from '../reports/reports'
import type { Deed, Moment } from '../store/checkpoints'
import type { Store } from '../store/store'
import { holds } from './coverage'

const FILE_TOOLS = ['Edit', 'Write']
/** Any tool that is not among these may change any file. A skill can run commands as it loads. */
const HARMLESS_TOOLS: string[] = TOOL_NAMES.filter((name) => ![...FILE_TOOLS, 'Bash', 'Skill'].includes(name))
/** A file's time comes from a coarser clock, which runs behind. */
const CLOCK_LAG_MS = 20
/** Always allow writes it in the instant before a command starts, so its time does not tell that the user did. */
const SAVED_RULES = join('.claude', 'settings.local.json')
/** Stands in a set of files for the commands, which name none. */
const ANY_FILE = ''

/** An outside agent's report of a call may come this long after the call has begun, and its hooks may follow it. */
const REPORT_SLACK_MS = 2000

interface Verdict {
  /** The session may have had a part in the change. */
  isOwn: boolean
  /** Why not it alone. */
  reason?: SkipReason
  /** The user could have made it too, and nothing tells. */
  isUnsure?: boolean
}

/** `writtenAt` is the file's last write. */
type Judge = (file: string, writtenAt: number | undefined) => Verdict

export interface Sources {
  store: Store
  reports: Reports
}

/** Tells from the calls of a session, and of its neighbours in the folder, who changed a file since a moment. */
export class Blame {
  readonly #moments: Moment[]
  readonly #own: Deed[]
  readonly #theirs: Deed[]
  /** An outside agent need not report all that it does. */
  readonly #isAllKnown: boolean

  static async since(from: Moment, folder: string, { store, reports }: Sources): Promise<Blame> {
    const { sessionId } = from
    const moments = store.checkpoints.moments(sessionId)
    const since = startOfWork(moments, from)
    const isAllKnown = store.sessions.get(sessionId).capabilities.modelRequests
    const isHere = ({ cwd }: Deed): boolean => holds(cwd, folder) || holds(folder, cwd)
    // An outside agent need not show the calls of its subagents.
    const mayWrite = (deed: Deed): boolean =>
      canChangeFiles(deed) || (!isAllKnown && canonicalToolName(deed.name) === 'Agent')
    const [own = [], ...others] = await Promise.all(
      [sessionId, ...store.checkpoints.neighbours(sessionId, folder, since)].map(async (id) =>
        (await reports.ofSession(id, 'deeds', id, since)).filter(
          id === sessionId ? mayWrite : canChangeFiles,
        ),
      ),
    )
    const theirs = others.flat().filter((deed) => fileOf(deed) !== ANY_FILE || isHere(deed))
    return new Blame(moments, own, theirs, isAllKnown)
  }

  private constructor(moments: Moment[], own: Deed[], theirs: Deed[], isAllKnown: boolean) {
    this.#moments = moments
    this.#own = own
    this.#theirs = theirs
    this.#isAllKnown = isAllKnown
  }

  /** Judges the changes between the moment and `end`. */
  between(moment: Moment, end: number): Judge {
    if (moment.author === 'others') return () => ({ isOwn: false, reason: 'others' })
    if (moment.author === 'rewind') return () => ({ isOwn: false })
    const [own, theirs] = [during(this.#own, moment.at, end), during(this.#theirs, moment.at, end)]
    const [ownFiles, theirFiles] = [filesOf(own), filesOf(theirs)]
    // A command from earlier in the same stretch may still be running in the background.
    const ranCommands =
      !this.#isAllKnown || filesOf(during(this.#own, startOfWork(this.#moments, moment), end)).has(ANY_FILE)
    const writesOnlyInCalls = moment.author === 'agents'

    // An edit tells when the file was written before it, which may have been by the user.
    const priorWrites = Map.groupBy(this.#own, fileOf)
    const isTimed = (time: number | null | undefined): time is number =>
      // Some disks keep only whole seconds, which tell too little.
      !!time && time % 1000 !== 0 && time >= moment.at && time <= end

    return (file, writtenAt) => {
      if (theirFiles.has(file) || !(ownFiles.has(file) || (ranCommands && !file.endsWith(SAVED_RULES))))
        return { isOwn: ownFiles.has(file), reason: 'others' }
      const judgeAt = (time?: number): Omit<Verdict, 'isOwn'> => {
        const atTheTime = (deeds: Deed[], slack = 0): Set<string> =>
          filesOf(time ? during(deeds, time - slack, time + CLOCK_LAG_MS + slack) : deeds)
        const couldWrite = atTheTime(own, this.#isAllKnown ? 0 : REPORT_SLACK_MS)
        // An outside agent's edit does not tell what was written before it.
        if (couldWrite.has(file)) return { isUnsure: !this.#isAllKnown || couldWrite.has(ANY_FILE) }
        const isInCall = couldWrite.has(ANY_FILE) || (!this.#isAllKnown && couldWrite.size > 0)
        if (time && writesOnlyInCalls && !isInCall) return { reason: 'others' }
        return atTheTime(theirs).has(ANY_FILE) ? { reason: 'shared' } : { isUnsure: true }
      }
      const prior = (priorWrites.get(file) ?? []).map(({ priorWriteAt }) => priorWriteAt).filter(isTimed)
      const verdicts = [isTimed(writtenAt) ? writtenAt : undefined, ...prior].map(judgeAt)
      return {
        isOwn: true,
        reason: verdicts.find(({ reason }) => reason)?.reason,
        isUnsure: verdicts.some(({ isUnsure }) => isUnsure),
      }
    }
  }
}

function startOfWork(moments: Moment[], moment: Moment): number {
  const position = moments.findIndex(({ id }) => id === moment.id)
  const before = moments.slice(0, position)
  return (before[before.findLastIndex(({ author }) => author === 'others') + 1] ?? moment).at
}

function during(deeds: Deed[], from: number, to: number): Deed[] {
  // Entries are timed to the millisecond below.
  return deeds.filter(({ start, end }) => start <= to && (end ?? to) + 1 >= from)
}

function canChangeFiles({ name }: Deed): boolean {
  return !HARMLESS_TOOLS.includes(canonicalToolName(name))
}

function fileOf({ name, path, cwd }: Deed): string {
  return path && FILE_TOOLS.includes(name) ? resolve(cwd, path) : ANY_FILE
}

function filesOf(deeds: Deed[]): Set<string> {
  return new Set(deeds.map(fileOf))
}
