export const EN = {
  'lookup.command': 'background command',
  'commands.agentAtWork':
    '{{agent}} is at work, and its commands end only with it. Ask it to stop the command, or stop the session.',
  'commands.onlyAll':
    'The commands of {{agent}} can only be stopped all at once. Or ask it to stop this one.',
  'told.commandStopped': 'The user stopped background command {{id}} ({{command}}).',
  'summary.movedToBackground': 'moved to the background',
  'summary.leftRunning': 'left running',
  'summary.pages': '{{count}} pages',
  'summary.pages_one': '1 page',
  'summary.pageRange': 'pages {{range}} of {{total}}',
} as const

export const KO: Record<Exclude<keyof typeof EN, `${string}_one`>, string> = {
  'lookup.command': '백그라운드 명령',
  'commands.agentAtWork':
    '{{agent}}이(가) 작업 중이며 명령은 에이전트와 함께만 종료됩니다. 에이전트에게 중지를 요청하거나 세션을 중지하세요.',
  'commands.onlyAll':
    '{{agent}}의 명령은 한꺼번에만 중지할 수 있습니다. 하나만 중지하려면 에이전트에게 요청하세요.',
  'told.commandStopped': '사용자가 백그라운드 명령 {{id}}({{command}})을(를) 중지했습니다.',
  'summary.movedToBackground': '백그라운드로 전환됨',
  'summary.leftRunning': '계속 실행 중',
  'summary.pages': '{{count}}쪽',
  'summary.pageRange': '{{total}}쪽 중 {{range}}쪽',
}
