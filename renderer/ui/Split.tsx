import type { ReactNode } from 'react'
import { Group, Panel, Separator, useDefaultLayout, type PanelProps } from 'react-resizable-panels'

type Pane = Pick<PanelProps, 'defaultSize' | 'minSize' | 'maxSize' | 'children'>

interface Props {
  /** The name under which the widths are remembered. */
  id: string
  /** What moving the divider does, for a screen reader. */
  label: string
  start: Pane
  /** Without it, the first pane has all the room. */
  end: Pane | false
}

/** Two panes side by side, with a divider that the pointer or the arrow keys move. */
export function Split({ id, label, start, end }: Props): ReactNode {
  const [startId, endId] = [`${id}-start`, `${id}-end`]
  const { defaultLayout, onLayoutChanged } = useDefaultLayout({
    id,
    panelIds: end ? [startId, endId] : [startId],
    onlySaveAfterUserInteractions: true,
  })
  return (
    <Group className="split" defaultLayout={defaultLayout} onLayoutChanged={onLayoutChanged}>
      <Panel id={startId} className="split-pane" {...start} />
      {end && <Separator className="split-divider" aria-label={label} />}
      {end && <Panel id={endId} className="split-pane" {...end} />}
    </Group>
  )
}
