import {
  useId,
  useRef,
  useState,
  type ComponentProps,
  type KeyboardEvent,
  type ReactNode,
  type SyntheticEvent,
} from 'react'
import { flushSync } from 'react-dom'
import { oneLine } from '#shared/text'
import { TextArea } from '../../../ui/Field'
import { chordOf } from '../../../ui/keys'
import { t } from '../../../ui/language'
import { useQuery } from '../../../data/use-query'
import { fileCompletion, matching, nameIn, tokenAt, type Completion } from './completions'

interface CompletingTextAreaProps extends ComponentProps<typeof TextArea> {
  completions: readonly Completion[]
  /** Whose files `@` offers. */
  folder: string | undefined
  opens: 'up' | 'down'
}

/** Offers `@agents`, `@files` and `/commands` at the caret. The keys that work the list do not reach `onKeyDown`. */
export function CompletingTextArea({
  completions,
  folder,
  opens,
  onChange,
  onKeyDown,
  ...rest
}: CompletingTextAreaProps): ReactNode {
  const { value } = rest
  const ref = useRef<HTMLTextAreaElement>(null)
  const listId = useId()
  const [caret, setCaret] = useState<number | null>(null)
  const [isComposing, setIsComposing] = useState(false)
  // The list opens only on text that was just typed, so the arrows go on through recalled messages.
  const [typed, setTyped] = useState<string | null>(null)
  const [steps, setSteps] = useState(0)

  const token = caret === null || isComposing || typed !== value ? undefined : tokenAt(value, caret)
  const search = folder && token?.typed.startsWith('@') ? { path: folder, query: nameIn(token.typed) } : null
  const { result: paths = [] } = useQuery('folders.findFiles', search)
  const options = token ? matching([...completions, ...paths.map(fileCompletion)], token) : []
  const activeIndex = steps % options.length
  const active = options[activeIndex]

  const type = (text: string): void => {
    onChange(text)
    setTyped(text)
    setSteps(0)
  }
  const accept = ({ text }: Completion): void => {
    if (!token) return
    const head = `${value.slice(0, token.start)}${text} `
    flushSync(() => {
      type(head + value.slice(token.end).replace(/^ /, ''))
      setCaret(head.length)
    })
    ref.current?.setSelectionRange(head.length, head.length)
  }

  const handleListKey = (event: KeyboardEvent): boolean => {
    if (!active || event.shiftKey || event.nativeEvent.isComposing) return false
    const chord = chordOf(event)
    if (chord === 'arrowdown') setSteps(activeIndex + 1)
    else if (chord === 'arrowup') setSteps(activeIndex + options.length - 1)
    else if (chord === 'escape') setTyped(null)
    // Enter after a name that is typed in full does what it would do without the list.
    else if (chord === 'tab' || (chord === 'enter' && (active.choices || active.text !== token?.typed)))
      accept(active)
    else return false
    return true
  }

  const followCaret = ({ currentTarget }: SyntheticEvent<HTMLTextAreaElement>): void => {
    const { selectionStart, selectionEnd } = currentTarget
    setCaret(selectionStart === selectionEnd ? selectionEnd : null)
  }

  return (
    <div className="completing" data-opens={opens}>
      <TextArea
        {...rest}
        ref={ref}
        aria-autocomplete="list"
        aria-controls={active && listId}
        aria-activedescendant={active && optionId(listId, activeIndex)}
        onChange={type}
        onInput={followCaret}
        onSelect={followCaret}
        onBlur={() => setCaret(null)}
        onCompositionStart={() => setIsComposing(true)}
        onCompositionEnd={() => setIsComposing(false)}
        onKeyDown={(event) => {
          if (handleListKey(event)) event.preventDefault()
          else onKeyDown?.(event)
        }}
      />
      {active && <CompletionList id={listId} options={options} activeIndex={activeIndex} onAccept={accept} />}
    </div>
  )
}

interface CompletionListProps {
  id: string
  options: readonly Completion[]
  activeIndex: number
  onAccept: (option: Completion) => void
}

function optionId(listId: string, index: number): string {
  return `${listId}-${index}`
}

function scrollIntoView(option: HTMLElement | null): void {
  option?.scrollIntoView({ block: 'nearest' })
}

function CompletionList({ id, options, activeIndex, onAccept }: CompletionListProps): ReactNode {
  return (
    <ul
      id={id}
      className="completions"
      role="listbox"
      aria-label={t('Suggestions')}
      tabIndex={0}
      // The focus stays in the text.
      onMouseDown={(event) => event.preventDefault()}
    >
      {options.map((option, index) => (
        <li
          key={index}
          id={optionId(id, index)}
          ref={index === activeIndex ? scrollIntoView : undefined}
          className="list-row"
          role="option"
          aria-selected={index === activeIndex}
          onClick={() => onAccept(option)}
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
