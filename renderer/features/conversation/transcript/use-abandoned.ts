import { useMemo, useState } from 'react'
import type { AgentId } from '#shared/ids'
import { abandonedSpans, spanOf, type Span } from '#shared/rewind'
import { useTranscript } from './store'

interface Abandoned {
  spans: Span[]
  isOpen: (span: Span) => boolean
  toggle: (span: Span) => void
}

/** The runs of entries that rewinds left behind. Each is folded, unless a search has led into it. */
export function useAbandoned(agentId: AgentId, soughtSeq: number | undefined): Abandoned {
  const jumps = useTranscript(agentId, (transcript) => transcript.jumps)
  const spans = useMemo(() => abandonedSpans(jumps ?? []), [jumps])
  const [chosen, setChosen] = useState<{ soughtSeq?: number; open: Record<number, boolean> }>({ open: {} })
  const sought = soughtSeq === undefined ? undefined : spanOf(spans, soughtSeq)
  if (soughtSeq !== chosen.soughtSeq)
    setChosen({ soughtSeq, open: { ...chosen.open, ...(sought && { [sought.last]: true }) } })

  const isOpen = ({ last }: Span): boolean => chosen.open[last] ?? false
  const toggle = (span: Span): void =>
    setChosen({ soughtSeq, open: { ...chosen.open, [span.last]: !isOpen(span) } })
  return { spans, isOpen, toggle }
}
