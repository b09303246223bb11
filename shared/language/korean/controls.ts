export const controls = {
  Choices: '선택 항목',
  'Recent actions': '최근 작업',
  'Stopped “{{name}}”': '“{{name}}” 중지됨',
  'Interrupted “{{name}}”': '“{{name}}” 중단됨',
  'Archived “{{name}}”': '“{{name}}” 보관됨',
  'Stopped {{count}} sessions': '세션 {{count}}개 중지됨',
  'Archived {{count}} sessions': '세션 {{count}}개 보관됨',
  'I stopped you by mistake. Go on where you left off.': '실수로 중지했습니다. 하던 일을 이어서 하세요.',
  'I stopped you by mistake. Go on where you left off. Your agents are running again and will report.':
    '실수로 중지했습니다. 하던 일을 이어서 하세요. 하위 에이전트도 다시 실행 중이며 곧 보고합니다.',
  'Undo a stop or an archiving': '중지나 보관 취소',
  'Interrupt, from the message box': '메시지 입력란에서 중단',
  'Letters and digits are never commands: they go to the message box.':
    '글자와 숫자는 명령이 아니라 메시지 입력란에 입력됩니다.',
  'Bypass prompts in this session?': '이 세션에서 권한 요청을 생략할까요?',
  'Its agents will run commands and change files without asking you, including any call that is waiting now. Your deny rules still apply.':
    '에이전트가 묻지 않고 명령을 실행하고 파일을 바꿉니다. 지금 기다리는 호출도 실행됩니다. 거부 규칙은 그대로 적용됩니다.',
  'This agent’s model and mode. The lead’s message box changes the session’s.':
    '이 에이전트의 모델과 모드입니다. 세션의 설정은 리드의 메시지 입력란에서 바꿉니다.',
  'Budget (USD)': '예산 (USD)',
  'Give an amount above zero, such as 2.50.': '2.50처럼 0보다 큰 금액을 입력하세요.',
}
