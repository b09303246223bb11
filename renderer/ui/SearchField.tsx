import { Search } from 'lucide-react'
import type { KeyboardEvent, ReactNode, Ref } from 'react'
import { keyLabel, type Shortcut } from './keys'
import { TextInput } from './TextInput'
import './search-field.css'

interface Props {
  ref: Ref<HTMLInputElement>
  label: string
  placeholder: string
  /** The key that leads to it. Beside a message box, `/` would start a command. */
  shortcut?: Shortcut
  value: string
  onChange: (value: string) => void
  /** Escape in the empty field. */
  onLeave: () => void
  /** The down arrow, or Enter. */
  onEnterList: (how: 'arrow' | 'enter') => void
}

/** The field at the head of a list. Escape empties it. */
export function SearchField({
  label,
  shortcut = '/',
  onChange,
  onLeave,
  onEnterList,
  ...input
}: Props): ReactNode {
  const handleKey = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing) return
    if (event.key === 'Escape' && input.value) onChange('')
    else if (event.key === 'Escape') onLeave()
    else if (event.key === 'ArrowDown') onEnterList('arrow')
    else if (event.key === 'Enter') onEnterList('enter')
    else return
    event.preventDefault()
  }

  return (
    <label className="search-field">
      <Search size={14} />
      <TextInput {...input} bare type="search" aria-label={label} onChange={onChange} onKeyDown={handleKey} />
      <kbd aria-hidden>{keyLabel(shortcut)}</kbd>
    </label>
  )
}
