import { useReducer, useState, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import type { MergeChoices, MergeDefaults } from '#shared/merging'
import { Button } from '../../ui/Button'
import { Checkbox, ErrorText, Field, TextArea, TextField } from '../../ui/Field'
import { rich, t } from '../../ui/language'
import { plainChoices, SelectField } from '../../ui/Select'
import { useQuery } from '../../data/use-query'
import { TrustDialog } from '../common/Trust'

/** What the user has changed. The rest follows the defaults. */
type Edits = Partial<Record<'target' | 'message' | 'check', string>> & { squash?: boolean }

export interface MergeForm {
  defaults: MergeDefaults | undefined
  fault: string | undefined
  edits: Edits
  edit: (change: Edits) => void
  reload: () => void
  choices: Omit<MergeChoices, 'stopCommands'>
  /** The project has a check, and it would not run. */
  skipsCheck: boolean
  /** If not, each worktree goes into its own target unless the user chooses one for all. */
  isOneTarget: boolean
}

/** The choices of a merge, starting from the defaults of the agent's project. Null leaves each project to its own. */
export function useMergeForm(id: AgentId | null, revision = 0, isOneTarget = true): MergeForm {
  const [reloads, reload] = useReducer((count: number) => count + 1, 0)
  const { result: defaults, fault } = useQuery('merges.defaults', id && { id }, `${revision} ${reloads}`)
  const [edits, setEdits] = useState<Edits>({})
  const { squash = false, target = (isOneTarget && defaults?.target) || '' } = edits
  const message = edits.message?.trim()
  const check = (edits.check ?? defaults?.check ?? '').trim()
  const skipsCheck = check === '' && Boolean(defaults?.check ?? defaults?.untrustedCheck)
  return {
    defaults,
    fault,
    edits,
    edit: (change) => setEdits((last) => ({ ...last, ...change })),
    reload,
    choices: {
      squash,
      target: target === '' ? undefined : target,
      message: message === '' ? undefined : message,
      check: check || (skipsCheck ? null : undefined),
    },
    skipsCheck,
    isOneTarget,
  }
}

export function submitLabel({ skipsCheck }: MergeForm, stopsCommands: boolean): string {
  if (stopsCommands) return t('Stop and merge')
  return skipsCheck ? t('Merge without the check') : t('Merge')
}

export function InheritedCommits({ defaults }: { defaults: MergeDefaults | undefined }): ReactNode {
  if (!defaults?.inheritedCommits) return null
  return (
    <p className="toned" data-tone="warning">
      {t('The merge also brings {{count}} earlier commits that the worktree started with.', {
        count: defaults.inheritedCommits,
        one: 'The merge also brings 1 earlier commit that the worktree started with.',
      })}
    </p>
  )
}

export function MergeFields({ form, isSingle }: { form: MergeForm; isSingle: boolean }): ReactNode {
  const { defaults, fault, edits, edit, choices, reload, isOneTarget } = form
  const [isTrusting, setIsTrusting] = useState(false)
  const untrusted = defaults?.untrustedCheck
  return (
    <>
      <ErrorText>{fault}</ErrorText>
      {defaults && isSingle && (
        <Field label={t('Commit message')}>
          {(control) => (
            <TextArea
              {...control}
              className="input"
              value={edits.message ?? defaults.message}
              placeholder={defaults.message}
              onChange={(message) => edit({ message })}
            />
          )}
        </Field>
      )}
      {defaults && (
        <div className="merge-fields">
          <SelectField
            label={t('Into')}
            value={choices.target ?? ''}
            choices={[
              ...(isOneTarget ? [] : [{ value: '', label: t('Each one’s own target') }]),
              ...plainChoices(defaults.branches),
            ]}
            onChange={(target) => edit({ target })}
          />
          <TextField
            className="input mono"
            label={t('Check that must pass first')}
            placeholder={t('None. For example: npm test')}
            value={edits.check ?? defaults.check ?? ''}
            onChange={(check) => edit({ check })}
          />
        </div>
      )}
      {isSingle && defaults?.target === choices.target && <InheritedCommits defaults={defaults} />}
      {untrusted && (
        <div className="actions merge-note">
          <p className="toned" data-tone="warning">
            {rich('The project’s check, {{command}}, waits for trust.', {
              command: <code>{untrusted.command}</code>,
            })}
          </p>
          <Button small onClick={() => setIsTrusting(true)}>
            {t('Review and trust…')}
          </Button>
        </div>
      )}
      <Checkbox checked={choices.squash} onChange={(squash) => edit({ squash })}>
        {isSingle ? t('Squash into one commit') : t('Squash each into one commit')}
      </Checkbox>
      {isTrusting && untrusted && (
        <TrustDialog
          path={untrusted.folder}
          onClose={() => {
            setIsTrusting(false)
            reload()
          }}
        />
      )}
    </>
  )
}

/** Names the background commands that "Stop and merge" would end. */
export function RunningCommands({ commands }: { commands: string[] }): ReactNode {
  return commands.map((command, index) => (
    <p key={index} className="toned" data-tone="warning">
      {rich('{{command}} is still running there, and will be stopped.', { command: <code>{command}</code> })}
    </p>
  ))
}
