import { ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { t } from '../../../ui/language'
import { Button } from '../../../ui/Button'
import type { HeadingRow } from './layout'
import { toggleGroup } from './store'

interface Props extends HeadingRow {
  top: number
  height: number
  onCheckAll: () => void
}

/** For the pointer alone: a tree may hold only items. Each of them says its state, and the filter knows the groups. */
export function GroupHeading({ id, count, isFolded, top, height, onCheckAll }: Props): ReactNode {
  return (
    <div
      className="tree-heading caption"
      style={{ top, height }}
      data-folded={isFolded ? '' : undefined}
      aria-hidden
    >
      <div
        className="tree-heading-toggle"
        onClick={() => {
          toggleGroup(id)
        }}
      >
        {t(id)} <span className="numeric">{count}</span>
        <ChevronRight size={12} />
      </div>
      {!isFolded && (
        <Button variant="quiet" small tabIndex={-1} onClick={onCheckAll}>
          {t('Select all')}
        </Button>
      )}
    </div>
  )
}
