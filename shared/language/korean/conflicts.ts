export const conflicts = {
  'Conflicts with {{other}} in {{files}}': '{{other}}와(과) 충돌: {{files}}',
  'This work will conflict.': '이 작업은 병합할 때 충돌합니다.',
  'Tell the agents': '에이전트에게 알리기',
  '{{agent}} with {{other}} in {{files}}': '{{agent}} ↔ {{other}}: {{files}}',
  'With {{other}} in {{files}}': '{{other}}와(과) 충돌: {{files}}',
  'Told {{name}}': '{{name}}에 알렸습니다',
  'Told {{recipient}}, since {{name}} takes no messages':
    '{{name}}은(는) 메시지를 받지 못해 {{recipient}}에 알렸습니다',
  '{{name}} runs outside Treeline, and was not told.':
    '{{name}}은(는) Treeline 밖에서 실행되어 알리지 못했습니다.',
  'Copy the message': '메시지 복사',
}
