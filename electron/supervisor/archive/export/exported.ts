import type { Item } from '#shared/inbox'
import type { Agent, Session } from '#shared/sessions'
import type { Entry } from '#shared/transcript'
import type { AgentRecord } from '../../store/agents'
import type { RequestRecord } from '../../store/requests'

export interface ExportedAgent extends Pick<AgentRecord, 'cwd' | 'phase'> {
  agent: Agent
  denials: Item[]
  requests: () => Promise<RequestRecord[]>
  /** Its transcript, from the start each time. */
  pages: () => AsyncIterable<Entry[]>
}

/** A session as an exporter is given it. */
export interface Exported {
  session: Session
  /** Parents first. */
  members: ExportedAgent[]
}

export interface ExportFile {
  /** Below the folder that the user chose. */
  path: string
  /** Read one file to its end before the next. */
  text: string | AsyncIterable<string>
}
