import { appendFile, mkdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { Mutex } from 'async-mutex'
import type { AgentId } from '#shared/ids'
import { ClaudeTranscript } from '../../claude-transcript'
import type { SessionContext } from '../../runtime'
import type { SessionHost } from '../../host'

interface Copy {
  transcript: ClaudeTranscript
  seq: number
  /** Parallel hooks must not write a line twice. */
  writing: Mutex
}

/** Copies of a session's transcripts in Claude Code's layout, kept only for sessions whose hooks read them. */
export class TranscriptFiles {
  readonly #context: SessionContext
  readonly #host: SessionHost
  readonly #copies = new Map<AgentId, Copy>()

  constructor(context: SessionContext, host: SessionHost) {
    this.#context = context
    this.#host = host
  }

  /** Brings an agent's file up to date, and gives its path. */
  update(agentId: AgentId): Promise<string> {
    const { id: sessionId, leadId, options, filesFolder } = this.#context
    const copy = this.#copies.get(agentId) ?? {
      transcript: new ClaudeTranscript({
        sessionId,
        cwd: options.cwd,
        agentId: agentId === leadId ? undefined : agentId,
      }),
      seq: 0,
      writing: new Mutex(),
    }
    this.#copies.set(agentId, copy)
    const path = join(filesFolder, 'projects', copy.transcript.path)
    return copy.writing.runExclusive(async () => {
      const entries = await this.#host.entriesAfter(agentId, copy.seq)
      await mkdir(dirname(path), { recursive: true })
      const flag = copy.seq === 0 ? 'w' : 'a'
      await appendFile(path, copy.transcript.lines(entries), { flag, mode: 0o600 })
      copy.seq = entries.at(-1)?.seq ?? copy.seq
      return path
    })
  }
}
