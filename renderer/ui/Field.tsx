import { CircleAlert, Search } from 'lucide-react'
import { useId, type ComponentProps, type KeyboardEvent, type ReactNode, type Ref } from 'react'
import { isSendKey, keyLabel, type Shortcut } from './keys'

export interface ControlProps {
  id: string
  'aria-invalid': boolean
  'aria-describedby': string | undefined
}

export interface Labelled {
  label: string
  error?: string
}

interface FieldProps extends Labelled {
  children: (control: ControlProps) => ReactNode
}

/** Ties a control to its label and its error. */
export function Field({ label, error, children }: FieldProps): ReactNode {
  const id = useId()
  const errorId = `${id}-error`
  return (
    <div className="field">
      <label className="caption" htmlFor={id}>
        {label}
      </label>
      {children({ id, 'aria-invalid': Boolean(error), 'aria-describedby': error && errorId })}
      <ErrorText id={errorId}>{error}</ErrorText>
    </div>
  )
}

/** Renders nothing without children. */
export function ErrorText({ id, children }: { id?: string; children: ReactNode }): ReactNode {
  if (!children) return null
  return (
    <p id={id} className="error-text" role="alert">
      <CircleAlert size={14} />
      <span>{children}</span>
    </p>
  )
}

interface TextInputProps extends Omit<ComponentProps<'input'>, 'onChange'> {
  value: string
  /** Without a border, for when its container draws one. */
  bare?: boolean
  onChange: (value: string) => void
}

/** One line of text. It is mostly a name, a path or a command, so the browser neither corrects nor suggests. */
export function TextInput({ bare, onChange, ...rest }: TextInputProps): ReactNode {
  return (
    <input
      className={bare ? undefined : 'input'}
      spellCheck={false}
      autoComplete="off"
      {...rest}
      onChange={(event) => onChange(event.target.value)}
    />
  )
}

/** More than enough to fill the field to its greatest height. */
const MEASURED_CHARS = 5000

interface TextAreaProps extends Omit<ComponentProps<'textarea'>, 'onChange'> {
  value: string
  /** Called on Enter, unless `onKeyDown` has handled it. */
  onSend?: () => void
  onChange: (value: string) => void
}

/** Grows with its text. */
export function TextArea({ className = '', onChange, onKeyDown, onSend, ...rest }: TextAreaProps): ReactNode {
  const handleKey = (event: KeyboardEvent<HTMLTextAreaElement>): void => {
    onKeyDown?.(event)
    if (!onSend || event.defaultPrevented || !isSendKey(event)) return
    event.preventDefault()
    onSend()
  }
  return (
    <div className={`text-area ${className}`} data-text={rest.value.slice(0, MEASURED_CHARS)}>
      <textarea rows={1} {...rest} onKeyDown={handleKey} onChange={(event) => onChange(event.target.value)} />
    </div>
  )
}

interface SearchFieldProps {
  ref: Ref<HTMLInputElement>
  label: string
  placeholder: string
  /** The key that focuses it. The default, `/`, does not suit a field beside the composer. */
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
}: SearchFieldProps): ReactNode {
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
    <label className="search-field row">
      <Search size={14} />
      <TextInput {...input} bare type="search" aria-label={label} onChange={onChange} onKeyDown={handleKey} />
      <kbd aria-hidden>{keyLabel(shortcut)}</kbd>
    </label>
  )
}

export function TextField({ label, error, ...input }: Labelled & TextInputProps): ReactNode {
  return (
    <Field label={label} error={error}>
      {(control) => <TextInput {...control} {...input} />}
    </Field>
  )
}

interface CheckboxProps extends Omit<ComponentProps<'input'>, 'onChange'> {
  onChange: (checked: boolean) => void
}

export function Checkbox({ children, onChange, ...input }: CheckboxProps): ReactNode {
  return (
    <label className="checkbox row">
      <input type="checkbox" {...input} onChange={(event) => onChange(event.target.checked)} />
      {children}
    </label>
  )
}

export function DateInput({ label, ...input }: { label: string } & TextInputProps): ReactNode {
  return <TextInput type="date" aria-label={label} title={label} max="9999-12-31" {...input} />
}
