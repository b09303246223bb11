export const review = {
  Viewed: '확인함',
  '{{count}} viewed': '{{count}}개 확인함',
  'Go to a file': '파일로 이동',
  'Side by side': '나란히 보기',
  'Open the review in a large window': '큰 창에서 검토하기',
  'lines {{number}}–{{last}}': '{{number}}–{{last}}번째 줄',
  'removed lines {{number}}–{{last}}': '삭제된 {{number}}–{{last}}번째 줄',
  'Comment on this line. With Shift, on several.':
    '이 줄에 의견을 남깁니다. Shift를 누르면 여러 줄을 고릅니다.',
  'Remove the comment': '의견 지우기',
  'The lines have changed since': '그 뒤로 줄이 바뀌었습니다',
  'Unsent comments': '보내지 않은 의견',
  '{{count}} unsent comments': '보내지 않은 의견 {{count}}개',
  '{{count}} comments were sent.': '의견 {{count}}개를 보냈습니다.',
  'This session’s work in {{folder}}, committed or not':
    '커밋 여부와 관계없이 이 세션이 {{folder}}에서 한 작업',
  'Someone else may have changed it too': '다른 사람도 이 파일을 바꿨을 수 있습니다',
  'Someone else may have changed it too, and their changes go with it.':
    '다른 사람도 이 파일을 바꿨을 수 있으며, 그 변경도 함께 사라집니다.',
  'Revert this file…': '이 파일 되돌리기…',
  'Revert this file?': '이 파일을 되돌릴까요?',
  'Revert the file': '파일 되돌리기',
  '{{path}} goes back to how it was when the session began, and the agent is told. You can undo that from the transcript.':
    '{{path}} 파일을 세션이 시작될 때의 상태로 되돌리고 에이전트에 알립니다. 대화 기록에서 취소할 수 있습니다.',
  'In a review': '검토 중',
  'Next, previous file': '다음, 이전 파일',
  'Mark as viewed and go on': '확인함으로 표시하고 넘어가기',
  'Select several lines': '여러 줄 선택',
  'Comment on the lines': '줄에 의견 남기기',
}
