import { t } from '../language'

/** The inbox's keys, for the shortcut sheet. */
export const INBOX_SHORTCUTS: { label: string; keys: string[] }[] = [
  { label: t('Next, previous'), keys: ['↓', '↑', 'J', 'K'] },
  { label: t('Expand or collapse a group'), keys: ['→', '←'] },
  { label: t('Allow or approve'), keys: ['A'] },
  { label: t('Allow for this session'), keys: ['S'] },
  { label: t('Always allow'), keys: ['W'] },
  { label: t('Deny or dismiss'), keys: ['D'] },
  { label: t('Answer, or deny with a note'), keys: ['M'] },
  { label: t('Retry in foreground'), keys: ['R'] },
  { label: t('Go to the agent'), keys: ['O'] },
  { label: t('Include what joined the group'), keys: ['I'] },
]
