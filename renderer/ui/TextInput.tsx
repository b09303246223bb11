import type { ComponentProps, ReactNode } from 'react'

interface Props extends Omit<ComponentProps<'input'>, 'onChange'> {
  value: string
  /** What is around it draws the frame. */
  bare?: boolean
  onChange: (value: string) => void
}

/** One line of text. It is mostly a name, a path or a command, so the browser neither corrects nor suggests. */
export function TextInput({ bare, onChange, ...rest }: Props): ReactNode {
  return (
    <input
      className={bare ? undefined : 'input'}
      spellCheck={false}
      autoComplete="off"
      {...rest}
      onChange={(event) => {
        onChange(event.target.value)
      }}
    />
  )
}
