import type { ReactNode } from 'react'
import { oneLine } from '#shared/text'
import { t } from '../../../ui/language'
import type { Completion } from './completions'

interface Props {
  id: string
  options: readonly Completion[]
  activeIndex: number
  onAccept: (option: Completion) => void
}

export function optionId(listId: string, index: number): string {
  return `${listId}-${index}`
}

function keepInSight(option: HTMLElement | null): void {
  option?.scrollIntoView({ block: 'nearest' })
}

export function CompletionList({ id, options, activeIndex, onAccept }: Props): ReactNode {
  return (
    <ul
      id={id}
      className="completions"
      role="listbox"
      aria-label={t('Suggestions')}
      tabIndex={0}
      // The focus stays in the text.
      onMouseDown={(event) => {
        event.preventDefault()
      }}
    >
      {options.map((option, index) => (
        <li
          key={index}
          id={optionId(id, index)}
          ref={index === activeIndex ? keepInSight : undefined}
          role="option"
          aria-selected={index === activeIndex}
          onClick={() => {
            onAccept(option)
          }}
        >
          <strong className="truncate" title={option.text}>
            {option.label ?? option.text}
          </strong>
          {option.hint && <code className="truncate">{option.hint}</code>}
          <span className="truncate muted">{oneLine(option.description, 160)}</span>
        </li>
      ))}
    </ul>
  )
}
