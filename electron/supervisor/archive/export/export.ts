import { mkdir, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { ExportFormat } from '#shared/archive'
import { invalid } from '#shared/errors'
import { fileFault } from '../file-faults'
import { jsonlFiles } from './jsonl'
import { markdownFile } from './markdown'
import type { Exported } from './exported'
import type { Store } from '../../store/store'
import type { SessionView } from '../../agents/views'

/** Writes the session as it stands now, even if it goes on meanwhile, and gives the files' paths. */
export async function exportSession(
  store: Store,
  { session, agents }: SessionView,
  folder: string,
  format: ExportFormat,
): Promise<string[]> {
  const requests = Map.groupBy(store.requests.inSession(session.id), ({ agentId }) => agentId)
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
        requests: requests.get(agent.id) ?? [],
        pages: () => store.transcripts.pages(agent.id, last),
      }
    }),
  }
  const paths: string[] = []
  for (const file of format === 'md' ? [markdownFile(exported)] : jsonlFiles(exported)) {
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
