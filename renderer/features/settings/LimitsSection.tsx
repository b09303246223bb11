import type { ReactNode } from 'react'
import { settingsSchema, type StoredSettings } from '#shared/settings'
import { t } from '../../ui/language'
import { typedNumber } from '../../ui/typed-number'
import { useMachines } from '../../data/machines'
import { ChoiceSetting, Group, TextSetting, type SectionProps } from './Setting'

type NumberKey = {
  [Key in keyof StoredSettings]-?: StoredSettings[Key] extends number | undefined ? Key : never
}[keyof StoredSettings]

const WHOLE = t('Give a whole number above zero.')
const POSITIVE = t('Give a number above zero, such as 12.5.')

export function LimitsSection({ report: { values }, save }: SectionProps): ReactNode {
  const hasMachines = useMachines().length > 0
  /** An empty field goes back to the default. */
  const number = (key: NumberKey, label: string, help: string, fault: string, unset?: string): ReactNode => (
    <TextSetting
      label={label}
      help={help}
      isNumeric
      placeholder={unset}
      value={String(values[key] ?? '')}
      save={async (typed) => {
        const value = typed === '' ? null : typedNumber(typed)
        if (value !== null && !settingsSchema.shape[key].safeParse(value).success) throw new Error(fault)
        await save({ [key]: value })
      }}
    />
  )

  return (
    <>
      {hasMachines && (
        <p className="muted">
          {t(
            'These cover this machine alone. Each other machine has budgets and limits of its own, which are set there.',
          )}
        </p>
      )}
      <Group title={t('Budgets')}>
        {number(
          'sessionBudgetUsd',
          t('Session budget (USD)'),
          t('A session and all its agents pause here and ask you.'),
          POSITIVE,
        )}
        {number(
          'dailyBudgetUsd',
          t('Daily budget (USD)'),
          t('All sessions whose cost is known, together, from midnight.'),
          POSITIVE,
        )}
        {number(
          'maxAgentsPerSession',
          t('Agents per session'),
          t('A session that wants more asks you first.'),
          WHOLE,
        )}
      </Group>
      <Group title={t('Agents at work')}>
        {number(
          'maxConcurrentRequests',
          t('Requests at once'),
          t('Model requests in flight over all sessions. Lower it if you meet rate limits.'),
          WHOLE,
        )}
        {number('maxWorkers', t('Worker processes'), t('Each runs many sessions.'), WHOLE, t('Automatic'))}
        {number(
          'gitTimeoutSeconds',
          t('Time limit for git (seconds)'),
          t('For making, merging or removing one worktree.'),
          POSITIVE,
        )}
        <ChoiceSetting
          label={t('Prompts in the background')}
          help={t('What happens when a background agent needs your permission.')}
          value={values.backgroundPrompts}
          choices={[
            { value: 'deny', label: t('Deny and carry on') },
            { value: 'ask', label: t('Ask and wait') },
          ]}
          save={(backgroundPrompts) => save({ backgroundPrompts })}
        />
      </Group>
      <Group title={t('Old sessions')}>
        {number(
          'cleanupPeriodDays',
          t('Archive after (days)'),
          t('An idle session leaves the tree, and can still be searched.'),
          t('Give a number of days.'),
        )}
        {number(
          'deleteAfterDays',
          t('Delete after (days)'),
          t('An archived session that has been idle this long is deleted for good, unless it is pinned.'),
          POSITIVE,
          t('No deleting'),
        )}
      </Group>
    </>
  )
}
