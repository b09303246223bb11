export const inbox = {
  'Next, previous': '다음, 이전',
  'Expand or collapse a group': '그룹 펼치기, 접기',
  'Allow or approve': '허용 또는 승인',
  'Allow for this session': '이 세션에서 허용',
  'Always allow': '항상 허용',
  'Deny or dismiss': '거부 또는 무시',
  'Answer, or deny with a note': '답변 또는 메모와 함께 거부',
  'Retry in foreground': '포그라운드에서 다시 시도',
  'Go to the agent': '에이전트로 이동',
}
