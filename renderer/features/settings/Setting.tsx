import { Check } from 'lucide-react'
import { useId, useState, type ReactNode } from 'react'
import type { SettingsPatch, SettingsReport } from '#shared/settings'
import { ErrorText, TextInput, type ControlProps } from '../../ui/Field'
import { useAction } from '../../ui/hooks'
import { isSendKey } from '../../ui/keys'
import { sayError, t } from '../../ui/language'
import { Select, type Choice } from '../../ui/Select'
import { useConfigRevision } from '../../data/config'
import { supervisor } from '../../data/supervisor'
import { useQuery } from '../../data/use-query'

export interface SectionProps {
  report: SettingsReport
  save: (patch: SettingsPatch) => Promise<void>
}

export function useSettings(): Pick<SectionProps, 'save'> & { report?: SettingsReport; fault?: string } {
  const read = useQuery('settings.get', {}, useConfigRevision())
  // The save's response is used until the file has been read again.
  const [saved, setSaved] = useState<{ report: SettingsReport; outdated: typeof read }>()
  return {
    report: saved?.outdated === read ? saved.report : read.result,
    fault: read.fault,
    save: async (patch) => {
      setSaved({ report: await supervisor.call('settings.update', { patch }), outdated: read })
    },
  }
}

export function Group({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="settings-group" aria-label={title}>
      <h2 className="caption">{title}</h2>
      <div className="settings-card panel">{children}</div>
    </section>
  )
}

interface Described {
  label: string
  help: ReactNode
}

interface RowProps extends Described {
  error: string | undefined
  isSaved?: boolean
  children: (control: ControlProps) => ReactNode
}

function Row({ label, help, error, isSaved, children }: RowProps): ReactNode {
  const id = useId()
  return (
    <div className="setting">
      <div>
        <label htmlFor={id}>{label}</label>
        <div id={`${id}-help`}>
          <p className="muted small">{help}</p>
          <ErrorText>{error}</ErrorText>
        </div>
      </div>
      <span role="status" className="toned" data-tone="success">
        {isSaved && <Check size={14} role="img" aria-label={t('Saved')} />}
      </span>
      {children({ id, 'aria-invalid': Boolean(error), 'aria-describedby': `${id}-help` })}
    </div>
  )
}

interface TextProps extends Described {
  value: string
  placeholder?: string
  isNumeric?: boolean
  /** Gets the trimmed text, and rejects with what is wrong with it. */
  save: (typed: string) => Promise<void>
}

/** Saves on Enter and on leaving the field. Escape puts the stored value back. */
export function TextSetting({ value, placeholder, isNumeric, save, ...labelled }: TextProps): ReactNode {
  const [typed, setTyped] = useState<string>()
  const [isSaved, setIsSaved] = useState(false)
  const { run, error } = useAction()

  const commit = (): void => {
    if (typed === undefined) return
    run(async () => {
      await save(typed.trim())
      setTyped((latest) => (latest === typed ? undefined : latest))
      setIsSaved(true)
    })
  }

  const isEdited = typed !== undefined
  return (
    <Row {...labelled} error={isEdited ? sayError(error) : undefined} isSaved={isSaved && !isEdited}>
      {(control) => (
        <TextInput
          {...control}
          className={isNumeric ? 'input numeric' : 'input mono'}
          inputMode={isNumeric ? 'decimal' : undefined}
          placeholder={placeholder}
          value={typed ?? value}
          onChange={(text) => {
            setTyped(text)
            setIsSaved(false)
          }}
          onBlur={commit}
          onKeyDown={(event) => {
            if (isSendKey(event)) commit()
            if (event.key === 'Escape') setTyped(undefined)
          }}
        />
      )}
    </Row>
  )
}

interface ChoiceProps extends Described {
  value: string
  choices: Choice<string>[]
  save: (value: string) => Promise<void>
}

export function ChoiceSetting({ value, choices, save, ...labelled }: ChoiceProps): ReactNode {
  const { run, error } = useAction()
  return (
    <Row {...labelled} error={sayError(error)}>
      {(control) => (
        <Select {...control} value={value} choices={choices} onChange={(chosen) => run(() => save(chosen))} />
      )}
    </Row>
  )
}
