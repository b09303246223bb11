import { Plus, Server } from 'lucide-react'
import { useRef, useState, type ReactNode, type SubmitEvent } from 'react'
import { DEFAULT_COMMAND, machineAddressSchema, type MachineAddress } from '#shared/machines'
import { describeIssue } from '#shared/validation'
import { Button, ToolbarButton } from '../../ui/Button'
import { useDraft } from '../../ui/drafts'
import { ErrorText, TextField } from '../../ui/Field'
import { useAction } from '../../ui/hooks'
import { say, sayError, t } from '../../ui/language'
import { wordFilter } from '../../ui/word-filter'
import { useConfigRevision } from '../../data/config'
import { useMachines } from '../../data/machines'
import { supervisor } from '../../data/supervisor'
import { useQuery } from '../../data/use-query'
import { proposedName } from './proposed-name'

const OFFERED_HOSTS = 8

export function AddMachine(): ReactNode {
  const destination = useDraft('machine-destination')
  const name = useDraft('machine-name')
  const [command, setCommand] = useState('')
  const [wasSubmitted, setWasSubmitted] = useState(false)
  const destinationRef = useRef<HTMLInputElement>(null)
  const { run, pending, error } = useAction()

  const taken = [destination.text, ...useMachines().map((machine) => machine.destination)]
  const { result: hosts = [] } = useQuery('machines.hosts', {}, useConfigRevision())
  const offered = hosts
    .filter(wordFilter(destination.text))
    .filter((host) => !taken.includes(host))
    .slice(0, OFFERED_HOSTS)

  const proposal = proposedName(destination.text)
  const address = machineAddressSchema.safeParse({
    destination: destination.text,
    name: name.text.trim() || proposal,
    command: command.trim() || undefined,
  })
  const faultIn = (field: keyof MachineAddress): string | undefined => {
    const issue = address.error?.issues.find(({ path }) => path[0] === field)
    return wasSubmitted && issue ? say(describeIssue(issue)) : undefined
  }

  const add = (event: SubmitEvent): void => {
    event.preventDefault()
    setWasSubmitted(!address.success)
    if (!address.success) return
    run(async () => {
      await supervisor.call('machines.add', address.data)
      destination.clearSent()
      name.clearSent()
      setCommand('')
    })
  }

  return (
    <form className="add-machine stack" onSubmit={add}>
      <div className="add-machine-fields">
        <TextField
          ref={destinationRef}
          label={t('SSH destination')}
          className="input mono"
          placeholder="user@host"
          error={faultIn('destination')}
          value={destination.text}
          onChange={destination.setText}
        />
        <TextField
          label={t('Name')}
          placeholder={proposal}
          error={name.text ? faultIn('name') : undefined}
          value={name.text}
          onChange={name.setText}
        />
      </div>
      {offered.length > 0 && (
        <div className="folder-recent" role="group" aria-label={t('Hosts in your SSH config')}>
          {offered.map((host) => (
            <ToolbarButton
              key={host}
              icon={Server}
              onClick={() => {
                destination.setText(host)
                destinationRef.current?.focus()
              }}
            >
              {host}
            </ToolbarButton>
          ))}
        </div>
      )}
      <details>
        <summary className="muted small">{t('Treeline is not on its PATH?')}</summary>
        <TextField
          label={t('Command that starts it')}
          className="input mono"
          placeholder={DEFAULT_COMMAND}
          error={faultIn('command')}
          value={command}
          onChange={setCommand}
        />
      </details>
      <ErrorText>{sayError(error)}</ErrorText>
      <div className="actions">
        <p className="muted small fill">
          {t('The login must work without a password, as with a key in your agent.')}
        </p>
        <Button
          type="submit"
          variant="primary"
          icon={Plus}
          disabled={!destination.text.trim()}
          pending={pending}
        >
          {pending ? t('Connecting') : t('Add')}
        </Button>
      </div>
    </form>
  )
}
