import { keyLabel } from '../../ui/keys'
import { t } from '../../ui/language'

/** The inbox's keys, for the shortcut sheet. */
export const INBOX_SHORTCUTS: { label: string; keys: string[] }[] = [
  { label: t('Next, previous'), keys: ['↓', '↑'] },
  { label: t('Expand or collapse a group'), keys: ['→', '←'] },
  { label: t('Allow or approve'), keys: [keyLabel('alt+a')] },
  { label: t('Allow for this session'), keys: [keyLabel('alt+s')] },
  { label: t('Always allow'), keys: [keyLabel('alt+w')] },
  { label: t('Run in the sandbox'), keys: [keyLabel('alt+b')] },
  { label: t('Run outside the sandbox'), keys: [keyLabel('alt+t')] },
  { label: t('Deny or dismiss'), keys: [keyLabel('alt+d')] },
  { label: t('Answer, or deny with a note'), keys: ['Enter'] },
  { label: t('Retry in foreground'), keys: [keyLabel('alt+r')] },
  { label: t('Go to the agent'), keys: [keyLabel('alt+o')] },
  { label: t('Include what joined the group'), keys: [keyLabel('alt+i')] },
]
