import { stat } from 'node:fs/promises'
import type { ImportReport } from '#shared/archive'
import { conflict, errorCode, invalid, TreelineError } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import { coded } from '#shared/language/coded'
import { fileFault } from './file-faults'
import { runReadingThread, type ReadingDependencies } from './reading-thread'

const MAX_PROBLEMS = 1000
const PROGRESS_MS = 100

/** Runs one import at a time, and counts what it adds. */
export class Importer {
  readonly #deps: ReadingDependencies
  #underWay: { report: ImportReport; controller: AbortController } | undefined

  constructor(deps: ReadingDependencies) {
    this.#deps = deps
  }

  get progress(): ImportReport | null {
    return this.#underWay ? { ...this.#underWay.report, problems: [] } : null
  }

  async run(path: string): Promise<ImportReport> {
    await checkImportable(path)
    if (this.#underWay) throw conflict('import.busy', { path: this.#underWay.report.path })
    const report: ImportReport = {
      path,
      bytesDone: 0,
      bytesTotal: 0,
      sessions: 0,
      updated: 0,
      unchanged: 0,
      agents: 0,
      messages: 0,
      denials: 0,
      problems: [],
      problemCount: 0,
      cancelled: false,
    }
    const controller = new AbortController()
    this.#underWay = { report, controller }
    const ticker = setInterval(this.#deps.changed, PROGRESS_MS)
    this.#deps.changed()
    try {
      await this.#copy(report, controller.signal)
      return { ...report, cancelled: controller.signal.aborted }
    } catch (error) {
      throw new TreelineError('internal', coded('import.stopped', { cause: fileFault(error) }))
    } finally {
      clearInterval(ticker)
      this.#underWay = undefined
      this.#deps.changed()
    }
  }

  cancel(): void {
    this.#underWay?.controller.abort()
  }

  #copy(report: ImportReport, signal: AbortSignal): Promise<void> {
    const counted = new Set<SessionId>()
    return runReadingThread(this.#deps, { kind: 'import', path: report.path }, signal, {
      written({ sessionId, entries, denials }, added) {
        if (!counted.has(sessionId) && (added.session || entries.length > 0)) {
          counted.add(sessionId)
          report[added.session ? 'sessions' : 'updated']++
        }
        report.agents += added.subagents
        report.messages += entries.length
        report.denials += denials.length
      },
      progress({ bytesDone, bytesTotal, unchanged, problems }) {
        Object.assign(report, { bytesDone, bytesTotal })
        report.unchanged += unchanged
        report.problemCount += problems.length
        report.problems.push(...problems.slice(0, MAX_PROBLEMS - report.problems.length))
      },
    })
  }
}

async function checkImportable(path: string): Promise<void> {
  const stats = await stat(path).catch((error: unknown) => {
    if (errorCode(error) === 'ENOENT') throw invalid('import.missing', { path })
    throw invalid('import.unopenable', { path, cause: fileFault(error) })
  })
  if (!stats.isFile() && !stats.isDirectory()) throw invalid('import.special', { path })
}
