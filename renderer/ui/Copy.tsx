import { Check, Copy, X } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import { ToolbarButton } from './Button'
import { t } from './language'

const OUTCOME_MS = 1500
const OUTCOMES = {
  copied: { icon: Check, label: t('Copied') },
  refused: { icon: X, label: t('The clipboard refused the text') },
}

interface Props {
  text: string
  label: string
}

export function CopyButton({ text, label }: Props): ReactNode {
  const [outcome, setOutcome] = useState<keyof typeof OUTCOMES>()
  useEffect(() => {
    if (!outcome) return
    const timer = setTimeout(setOutcome, OUTCOME_MS, undefined)
    return () => clearTimeout(timer)
  }, [outcome])

  const copy = (): void => {
    void navigator.clipboard
      .writeText(text)
      .then(() => 'copied' as const)
      .catch(() => 'refused' as const)
      .then(setOutcome)
  }
  return (
    <span className="copy">
      <ToolbarButton {...(outcome ? OUTCOMES[outcome] : { icon: Copy, label })} onClick={copy} />
    </span>
  )
}

/** Content with a copy button in its corner, which shows under the pointer or the focus. */
export function Copyable({ children, ...button }: Props & { children: ReactNode }): ReactNode {
  return (
    <div className="copyable">
      {children}
      <CopyButton {...button} />
    </div>
  )
}
