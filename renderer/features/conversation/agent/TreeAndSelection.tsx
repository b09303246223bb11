import type { ReactNode } from 'react'
import { t } from '../../../ui/language'
import { Split } from '../../../ui/Split'
import { useMediaQuery } from '../../../ui/use-media-query'

interface Props {
  /** Which of the two shows when the window has room for only one. */
  pane: 'tree' | 'agent'
  tree: ReactNode
  children: ReactNode
}

export function TreeAndSelection({ pane, tree, children }: Props): ReactNode {
  const hasRoom = useMediaQuery('(min-width: 800px)')
  return (
    <div className="agents-view" data-pane={pane}>
      {hasRoom ? (
        <Split
          id="tree"
          label={t('Resize the tree')}
          start={{ children: tree, defaultSize: Math.min(innerWidth * 0.38, 580), minSize: 260 }}
          end={{ children, minSize: '35%' }}
        />
      ) : (
        <>
          {tree}
          <div className="split-pane">{children}</div>
        </>
      )}
    </div>
  )
}
