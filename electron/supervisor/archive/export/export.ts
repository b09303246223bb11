import { mkdir, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { ExportFormat } from '#shared/archive'
import { invalid } from '#shared/errors'
import { fileFault } from '../file-faults'
import { jsonlFiles } from './jsonl'
import { markdownFile } from './markdown'
import type { Exported, ExportFile } from './exported'
import type { Store } from '../../store/store'
import type { SessionView } from '../../agents/views'

/** The session as it stands now, even if it goes on while the files are read. */
export function exportedFiles(
  store: Store,
  { session, agents }: SessionView,
  format: ExportFormat,
): ExportFile[] {
  const lastRequest = store.requests.lastId()
  const exported: Exported = {
    session,
    members: agents.map((agent) => {
      const { cwd, phase } = store.agents.get(agent.id)
      const last = store.transcripts.lastSeq(agent.id)
      const denials = store.items.ofAgent(agent.id).filter(({ kind }) => kind === 'denial')
      return {
        agent,
        cwd,
        phase,
        denials,
        requests: () => store.requests.ofAgent(agent, lastRequest),
        pages: () => store.transcripts.pages(agent.id, last),
      }
    }),
  }
  return format === 'md' ? [markdownFile(exported)] : jsonlFiles(exported)
}

/** Gives the files' paths. */
export async function writeExport(files: ExportFile[], folder: string): Promise<string[]> {
  const paths: string[] = []
  for (const file of files) {
    const path = join(folder, file.path)
    try {
      await mkdir(dirname(path), { recursive: true })
      await writeFile(path, file.text, { mode: 0o600 })
    } catch (error) {
      throw invalid('export.failed', { cause: fileFault(error) })
    }
    paths.push(path)
  }
  return paths
}
