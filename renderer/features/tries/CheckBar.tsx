import { FlaskConical } from 'lucide-react'
import { useState, type ReactNode, type SubmitEvent } from 'react'
import type { SessionId } from '#shared/ids'
import { canBeChecked, type ComparedTry } from '#shared/tries'
import { Button } from '../../ui/Button'
import { ErrorText, TextInput } from '../../ui/Field'
import { useAction } from '../../ui/hooks'
import { sayError, t } from '../../ui/language'
import { supervisor } from '../../data/supervisor'
import { useQuery } from '../../data/use-query'

interface Props {
  tries: ComparedTry[]
  /** With the try whose check now runs, if any does. */
  onCheck: (id: SessionId | undefined) => void
  onChecked: () => void
}

/** Runs one command on each finished try. They take turns, since tests often need the same port. */
export function CheckBar({ tries, onCheck, onChecked }: Props): ReactNode {
  const ids = tries.filter(canBeChecked).map(({ session }) => session.id)
  const { result: defaults } = useQuery('merges.defaults', ids[0] ? { id: ids[0] } : null)
  const [typed, setTyped] = useState<string>()
  const command = typed ?? tries.find(({ check }) => check)?.check?.command ?? defaults?.check ?? ''
  const { run, pending, error } = useAction()
  const isReady = command.trim() !== '' && ids.length > 0

  const submit = (event: SubmitEvent): void => {
    event.preventDefault()
    if (!isReady || pending) return
    run(async () => {
      for (const id of ids) {
        onCheck(id)
        await supervisor.call('worktrees.check', { id, check: command }).finally(() => onCheck(undefined))
        onChecked()
      }
    })
  }
  return (
    <form className="tries-check actions" onSubmit={submit}>
      <TextInput
        aria-label={t('Command for the check')}
        placeholder={t('A command to check each try, such as npm test')}
        value={command}
        onChange={setTyped}
      />
      <Button type="submit" icon={FlaskConical} disabled={!isReady} pending={pending}>
        {t('Check each try')}
      </Button>
      <ErrorText>{sayError(error)}</ErrorText>
    </form>
  )
}
