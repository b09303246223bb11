export const EN = {
  'start.noProcess': 'Could not start the supervisor: {{cause}}',
  'start.ended': 'The supervisor ended as it started. Its log is {{log}}.',
  'start.silent': 'The supervisor does not answer. Its log is {{log}}.',
  'start.hung':
    'The supervisor does not answer. If it stays so, end it with "treeline shutdown". Its sessions resume in the next one.',
  'start.incompleteBuild': 'The build in {{folder}} is incomplete. Install Treeline again.',
  'start.diskFull':
    'The disk is full, so Treeline cannot start in {{folder}}. Free some space to go on. What was saved is safe.',
  'start.starterEnded': 'The process that starts the supervisor ended early.',
  'start.noPage': "The supervisor's page did not load.",
  'start.noDemo': 'Could not start the demo: {{cause}}',
  'start.demoSpeed': 'TREELINE_DEMO_SPEED must be a number above zero.',
  'start.demoEnded': 'its process ended early.',
} as const

export const KO: Record<keyof typeof EN, string> = {
  'start.noProcess': '슈퍼바이저를 시작하지 못했습니다: {{cause}}',
  'start.ended': '슈퍼바이저가 시작하자마자 종료되었습니다. 로그: {{log}}',
  'start.silent': '슈퍼바이저가 응답하지 않습니다. 로그: {{log}}',
  'start.hung':
    '슈퍼바이저가 응답하지 않습니다. 계속 그렇다면 “treeline shutdown”으로 종료하세요. 세션은 다음 슈퍼바이저에서 재개됩니다.',
  'start.incompleteBuild': '{{folder}}의 빌드가 완전하지 않습니다. Treeline을 다시 설치하세요.',
  'start.diskFull':
    '디스크가 가득 차서 {{folder}}에서 Treeline을 시작할 수 없습니다. 공간을 확보하세요. 저장된 내용은 안전합니다.',
  'start.starterEnded': '슈퍼바이저를 시작하는 프로세스가 도중에 종료되었습니다.',
  'start.noPage': '슈퍼바이저의 페이지를 불러오지 못했습니다.',
  'start.noDemo': '데모를 시작하지 못했습니다: {{cause}}',
  'start.demoSpeed': 'TREELINE_DEMO_SPEED는 0보다 큰 숫자여야 합니다.',
  'start.demoEnded': '프로세스가 도중에 종료되었습니다.',
}
