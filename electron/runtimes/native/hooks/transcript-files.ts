import { appendFile, mkdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { AgentId } from '#shared/ids'
import { ClaudeTranscript } from '../../claude-transcript'
import type { SessionContext } from '../../context'
import type { SessionHost } from '../../host'

interface Copy {
  transcript: ClaudeTranscript
  seq: number
  /** Updates queue behind this, so that parallel hooks never write a line twice. */
  written: Promise<unknown>
}

/** Copies of a session's transcripts in Claude Code's layout, kept only for sessions whose hooks read them. */
export class TranscriptFiles {
  readonly #facts: SessionContext
  readonly #host: SessionHost
  readonly #copies = new Map<AgentId, Copy>()

  constructor(facts: SessionContext, host: SessionHost) {
    this.#facts = facts
    this.#host = host
  }

  /** Brings an agent's file up to date, and gives its path. */
  update(agentId: AgentId): Promise<string> {
    const { id: sessionId, leadId, options, filesFolder } = this.#facts
    const copy = this.#copies.get(agentId) ?? {
      transcript: new ClaudeTranscript({
        sessionId,
        cwd: options.cwd,
        agentId: agentId === leadId ? undefined : agentId,
      }),
      seq: 0,
      written: Promise.resolve(),
    }
    this.#copies.set(agentId, copy)
    const path = join(filesFolder, 'projects', copy.transcript.path)
    const updated = copy.written.then(async () => {
      const entries = await this.#host.entriesAfter(agentId, copy.seq)
      await mkdir(dirname(path), { recursive: true })
      await appendFile(path, copy.transcript.lines(entries), {
        flag: copy.seq === 0 ? 'w' : 'a',
        mode: 0o600,
      })
      copy.seq = entries.at(-1)?.seq ?? copy.seq
      return path
    })
    copy.written = updated.catch(() => undefined)
    return updated
  }
}
