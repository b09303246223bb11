export const EN = {
  'terminal.asks': 'Claude Code asks this in its terminal too. The first answer counts.',
  'terminal.asksUnseen':
    'The terminal does not show this yet. It goes back there if nobody answers within {{count}} seconds.',
  'terminal.asksUnseen_one':
    'The terminal does not show this yet. It goes back there if nobody answers within a second.',
  'terminal.noNote': 'Claude Code takes a note only with a refusal. Clear the note, or refuse with it.',
  'terminal.notWaiting': 'No terminal session waits for this item.',
  'terminal.noRule': 'There is no rule to offer Claude Code for this call, so it can only be allowed once.',
  'connect.unchanged': 'Could not change {{file}} ({{cause}}). It is as it was.',
  'connect.otherFile': "Claude Code's settings are now in {{file}}. Look at the change again.",
  'connect.invalid': 'line {{line}} is not valid JSON: {{cause}}',
  'connect.notRecord': '"{{key}}" is not a set of keys and values',
  'connect.notList': '"{{key}}" is not a list',
  'connect.hooksOff': '"disableAllHooks" is on there, so no hook would run',
} as const

export const KO: Partial<Record<keyof typeof EN, string>> = {
  'terminal.asks': 'Claude Code가 터미널에서도 묻고 있습니다. 먼저 한 답이 적용됩니다.',
  'terminal.asksUnseen':
    '터미널에는 아직 보이지 않습니다. {{count}}초 안에 답하지 않으면 터미널로 돌아갑니다.',
  'terminal.noNote': 'Claude Code는 거부할 때만 메모를 받습니다. 메모를 지우거나, 메모와 함께 거부하세요.',
  'terminal.notWaiting': '이 항목을 기다리는 터미널 세션이 없습니다.',
  'terminal.noRule': '이 호출에 대해 Claude Code에 줄 수 있는 규칙이 없어 한 번만 허용할 수 있습니다.',
  'connect.unchanged': '{{file}} 파일을 바꾸지 못했습니다({{cause}}). 파일은 그대로입니다.',
  'connect.otherFile': 'Claude Code의 설정 파일이 {{file}}(으)로 바뀌었습니다. 변경 내용을 다시 확인하세요.',
  'connect.invalid': '{{line}}번째 줄이 올바른 JSON이 아닙니다: {{cause}}',
  'connect.notRecord': '"{{key}}" 값이 키와 값의 묶음이 아닙니다',
  'connect.notList': '"{{key}}" 값이 목록이 아닙니다',
  'connect.hooksOff': '"disableAllHooks"가 켜져 있어 훅이 실행되지 않습니다',
}
