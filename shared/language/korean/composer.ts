export const composer = {
  'The browser could not store the files, so a reload would lose them.':
    '브라우저가 파일을 저장하지 못해 새로 고치면 사라집니다.',
  'Add a remark…': '덧붙일 말…',
  'Clear the choice': '선택 해제',
  'A remark, or what should change': '덧붙일 말 또는 바꿀 내용',
  'The mode is now “{{mode}}”, so the agent is no longer kept to reading, whatever you answer.':
    '지금은 “{{mode}}” 모드이므로, 어떻게 답하든 에이전트는 더 이상 읽기만 하도록 제한되지 않습니다.',
  'A note goes with any answer. Enter denies': '응답에 붙일 메모 (Enter: 거부)',
  'Send as changes to the plan': '계획 수정 요청으로 보내기',
  'Send as the answer': '답변으로 보내기',
  'Send now': '지금 보내기',
  Withdraw: '철회',
  'Not sent: the agent ended before it read this': '보내지 않음: 에이전트가 읽기 전에 종료되었습니다',
  'Queued until you answer the agent': '에이전트의 요청에 응답할 때까지 대기 중',
  'This reply was cut short': '이 응답은 도중에 끊겼습니다',
  'Cleared: the agent knows nothing of the above': '대화를 비웠습니다. 에이전트는 위 내용을 알지 못합니다',
  'This session’s runtime cannot do that.': '이 세션의 런타임은 그 작업을 할 수 없습니다.',
  'A fork cannot fork.': '포크는 다시 포크할 수 없습니다.',
  'Have the agent forget the conversation. The transcript stays':
    '에이전트가 대화를 잊게 합니다. 기록은 남습니다',
  '<model>': '<모델>',
  'Change the session’s model': '세션의 모델 바꾸기',
  'Only the lead’s model can be changed.': '리드의 모델만 바꿀 수 있습니다.',
  'Name a model, as in /model opus.': '/model opus처럼 모델 이름을 적어 주세요.',
  'This command takes no words after it. Send them by themselves.':
    '이 명령 뒤에는 내용을 붙일 수 없습니다. 따로 보내 주세요.',
  'There is no command or skill {{command}}, so nothing was sent.':
    '{{command}} 명령이나 스킬이 없어 아무것도 보내지 않았습니다.',
  'Send as a message': '메시지로 보내기',
  'Always allow {{rule}} in {{project}}…': '{{project}}에서 {{rule}} 항상 허용…',
}
