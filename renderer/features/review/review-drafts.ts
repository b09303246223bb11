import { useMemo } from 'react'
import type { AgentId } from '#shared/ids'
import type { ListedFile } from '#shared/review'
import { changeDraft, draftOf, setDraft, useDraft, useDraftsUnder } from '../../ui/drafts'
import type { Comment } from './comments'

const commentKey = (agentId: AgentId, id: string): string => `review ${agentId} ${id}`
const viewedKey = (agentId: AgentId): string => `viewed ${agentId}`

/** The comments that have yet to be sent. As drafts, they outlast the page and go when their session does. */
export function useComments(agentId: AgentId): Comment[] {
  const drafts = useDraftsUnder(commentKey(agentId, ''))
  return useMemo(() => drafts.map((json) => JSON.parse(json) as Comment), [drafts])
}

export function saveComment(agentId: AgentId, comment: Comment): void {
  setDraft(commentKey(agentId, comment.id), JSON.stringify(comment))
}

export function removeComment(agentId: AgentId, { id }: Comment): void {
  setDraft(commentKey(agentId, id), '')
}

/** Keeps a comment that was edited while it was under way. */
export function removeSent(agentId: AgentId, sent: Comment): void {
  const now = draftOf(commentKey(agentId, sent.id))
  if (now && (JSON.parse(now) as Comment).text === sent.text) removeComment(agentId, sent)
}

/** By path, the version that was viewed. */
type Marks = Map<string, string>

function marksIn(json: string): Marks {
  return new Map(json ? (JSON.parse(json) as [string, string][]) : [])
}

export function useViewed(agentId: AgentId): (file: ListedFile) => boolean {
  const { text } = useDraft(viewedKey(agentId))
  const marks = useMemo(() => marksIn(text), [text])
  return ({ path, version }) => marks.get(path) === version
}

export function setViewed(agentId: AgentId, { path, version }: ListedFile, isViewed: boolean): void {
  changeDraft(viewedKey(agentId), (json) => {
    const marks = marksIn(json)
    if (isViewed) marks.set(path, version)
    else marks.delete(path)
    return marks.size > 0 ? JSON.stringify([...marks]) : ''
  })
}
