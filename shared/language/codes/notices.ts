export const EN = {
  'summary.exitCode': 'exit code {{exitCode}}',
} as const

export const KO: Record<keyof typeof EN, string> = {
  'summary.exitCode': '종료 코드 {{exitCode}}',
}
