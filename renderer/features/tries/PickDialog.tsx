import { useState, type ReactNode } from 'react'
import { TreelineError } from '#shared/errors'
import { coded, joined } from '#shared/language/coded'
import type { ComparedTry } from '#shared/tries'
import { ConfirmDialog } from '../../ui/Dialog'
import { Checkbox, ErrorText } from '../../ui/Field'
import { rich, t } from '../../ui/language'
import { supervisor } from '../../data/supervisor'
import { useQuery } from '../../data/use-query'
import { InheritedCommits } from '../merge/MergeForm'

interface Props {
  chosen: ComparedTry
  tries: ComparedTry[]
  onPicked: () => void
  onClose: () => void
}

/** Asks before one try is landed, and the others are stopped and discarded. */
export function PickDialog({ chosen, tries, onPicked, onClose }: Props): ReactNode {
  const { id, try: own } = chosen.session
  const hasLanded = chosen.outcome?.action === 'merge'
  const { result: defaults, fault } = useQuery('merges.defaults', hasLanded ? null : { id })
  const [squash, setSquash] = useState(false)
  const busy = tries.filter((each) => each !== chosen && each.isBusy)
  const number = own?.number ?? 1

  const pick = async (): Promise<void> => {
    const choices = {
      squash,
      target: defaults?.target ?? undefined,
      stopCommands: Boolean(defaults?.commands.length),
    }
    const picked = supervisor.call('tries.pick', { id, ...choices, stopOthers: busy.length > 0 })
    const { outcome, why, left } = await picked.finally(onPicked)
    if (outcome !== 'merged') throw new TreelineError('conflict', coded('tries.notLanded', { why }))
    if (left.length > 0) throw new TreelineError('conflict', joined(left.map((each) => each.why)))
  }

  if (!hasLanded && !defaults && !fault) return null
  return (
    <ConfirmDialog
      title={hasLanded ? t('Discard the other tries?') : t('Land try {{number}}?', { number })}
      confirmation={t(hasLanded ? 'Discard the others' : 'Land and discard the others')}
      isDanger={busy.length > 0}
      action={pick}
      onClose={onClose}
    >
      <ErrorText>{fault}</ErrorText>
      {defaults?.target && (
        <p>{rich('Its work is merged into {{branch}}.', { branch: <code>{defaults.target}</code> })}</p>
      )}
      <InheritedCommits defaults={defaults} />
      {defaults?.check && (
        <p>
          {rich('{{command}} must pass on the result first.', { command: <code>{defaults.check}</code> })}
        </p>
      )}
      {defaults?.commands.map((command, index) => (
        <p key={index}>{rich('Its command {{command}} is stopped.', { command: <code>{command}</code> })}</p>
      ))}
      <p>
        {t(
          'Once it has landed, the other tries are discarded and archived. Their work is saved as git refs, and the files that git ignores are set aside.',
        )}
      </p>
      {busy.length > 0 && (
        <p className="toned" data-tone="warning">
          {t('Still running, and stopped first: try {{numbers}}.', {
            numbers: busy.map(({ session }) => session.try?.number).join(', '),
          })}
        </p>
      )}
      {!hasLanded && (
        <Checkbox checked={squash} onChange={setSquash}>
          {t('Make one commit of it')}
        </Checkbox>
      )}
    </ConfirmDialog>
  )
}
