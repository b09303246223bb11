export const environments = {
  'Lacks some of its environment variables': '환경 변수 일부가 없습니다',
  'Treeline has restarted, and it never stores these values. To give them back, send the session a message from a shell that has them.':
    'Treeline이 다시 시작되었으며, 이 값들은 저장되지 않습니다. 값을 돌려주려면 그 값이 설정된 셸에서 세션에 메시지를 보내세요.',
  'Go on without them': '없이 계속',
  'Use my login shell’s values': '로그인 셸의 값 사용',
}
