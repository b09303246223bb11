export const EN = {
  'list.more': '{{count}} more',
  'list.pair': '{{first}}{{separator}}{{second}}',
} as const

export const KO: Record<keyof typeof EN, string> = {
  'list.more': '그 외 {{count}}개',
  'list.pair': '{{first}}{{separator}}{{second}}',
}
