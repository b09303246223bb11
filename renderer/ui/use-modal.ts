import { useLayoutEffect, useRef, type RefObject } from 'react'

/** Keeps a dialog open for as long as it is mounted. The focus starts on the element marked `data-autofocus`. */
export function useModal(): RefObject<HTMLDialogElement | null> {
  const ref = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => {
    const dialog = ref.current
    dialog?.showModal()
    dialog?.querySelector<HTMLElement>('[data-autofocus]')?.focus()
    // Closing before removal returns the focus to where it was.
    return () => dialog?.close()
  }, [])
  return ref
}
