export const composer = {
  'The browser could not store the files, so a reload would lose them.':
    '브라우저가 파일을 저장하지 못해 새로 고치면 사라집니다.',
  'Add a remark…': '덧붙일 말…',
  'Clear the choice': '선택 해제',
  'A remark, or what should change': '덧붙일 말 또는 바꿀 내용',
  'The mode is now “{{mode}}”, so the agent is no longer kept to reading, whatever you answer.':
    '지금은 “{{mode}}” 모드이므로, 어떻게 답하든 에이전트는 더 이상 읽기만 하도록 제한되지 않습니다.',
  'A note goes with any answer. Enter denies': '메모는 어떤 응답에도 함께 전달됩니다. Enter는 거부',
  'The session has reached its cap on agents, with {{used}}. Allowing lets it start {{allowance}} more.':
    '세션이 에이전트 {{used}}개로 상한에 도달했습니다. 허용하면 {{allowance}}개를 더 시작할 수 있습니다.',
  'All sessions have spent {{used}} of today’s {{cap}} budget. Allowing lets them all spend {{allowance}} more.':
    '모든 세션이 오늘 예산 {{cap}} 중 {{used}}를 썼습니다. 허용하면 모두 합쳐 {{allowance}}를 더 쓸 수 있습니다.',
  'The session has spent {{used}} of its {{cap}} budget. Allowing lets it spend {{allowance}} more.':
    '세션이 예산 {{cap}} 중 {{used}}를 썼습니다. 허용하면 {{allowance}}를 더 쓸 수 있습니다.',
}
