import { Plus } from 'lucide-react'
import { useState, type ReactNode, type SubmitEvent } from 'react'
import { isBuiltInAgent } from '#shared/runtimes'
import { shellWord } from '#shared/text'
import { ActionButton, Button } from '../../ui/Button'
import { ErrorText, TextInput } from '../../ui/Field'
import { useAction } from '../../ui/hooks'
import { sayError, t } from '../../ui/language'
import { configChanged } from '../../data/config'
import type { SectionProps } from './Setting'

/** Quotes keep a word's spaces. A backslash is no escape, since Windows' paths are full of them. */
function wordsOf(command: string): string[] {
  return Array.from(command.matchAll(/(?:"[^"]*"|'[^']*'|\S)+/g), ([word]) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'),
  )
}

/** The commands in the `runtimes` setting, and a line that adds one. */
export function CustomRuntimes({ report, save }: SectionProps): ReactNode {
  const [name, setName] = useState('')
  const [command, setCommand] = useState('')
  const { run, pending, error } = useAction()

  const change = (runtime: string, entry: object | null): Promise<void> =>
    save({ runtimes: { [runtime]: entry } }).then(configChanged)
  const add = (event: SubmitEvent): void => {
    event.preventDefault()
    run(async () => {
      await change(name.trim(), { command: wordsOf(command) })
      setName('')
      setCommand('')
    })
  }

  return (
    <>
      {Object.entries(report.values.runtimes).map(
        ([runtime, entry]) =>
          entry.command && (
            <div key={runtime} className="settings-line">
              <p className="truncate">
                {runtime} <code className="muted">{entry.command.map(shellWord).join(' ')}</code>
              </p>
              <ActionButton
                small
                label={t('Remove the command of {{name}}', { name: runtime })}
                action={() => change(runtime, isBuiltInAgent(runtime) ? { command: null } : null)}
              >
                {t('Remove')}
              </ActionButton>
            </div>
          ),
      )}
      <form className="stack" onSubmit={add}>
        <div className="custom-runtime">
          <TextInput aria-label={t('Name')} placeholder={t('Name')} value={name} onChange={setName} />
          <TextInput
            className="input mono"
            aria-label={t('Command that starts it')}
            placeholder="my-agent --acp"
            value={command}
            onChange={setCommand}
          />
          <Button type="submit" icon={Plus} disabled={!name.trim() || !command.trim()} pending={pending}>
            {t('Add')}
          </Button>
        </div>
        <ErrorText>{sayError(error)}</ErrorText>
      </form>
    </>
  )
}
