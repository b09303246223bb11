export const connection = {
  'Reconnecting to the supervisor…': '슈퍼바이저에 다시 연결하는 중…',
  'What you see may be out of date.': '화면의 내용이 최신이 아닐 수 있습니다.',
  'If it does not come back, run {{command}}.': '연결이 돌아오지 않으면 {{command}} 명령을 실행하세요.',
  'The demo has ended.': '데모가 끝났습니다.',
  'Leave it to go to your own sessions.': '데모에서 나가면 내 세션으로 이동합니다.',
  'Run {{command}} to start sessions of your own.': '내 세션을 시작하려면 {{command}} 명령을 실행하세요.',
  'Supervisor stopped.': '슈퍼바이저가 중지되었습니다.',
  'Start supervisor': '슈퍼바이저 시작',
  'Unfinished sessions resume when it starts again.': '다시 시작하면 끝나지 않은 세션이 이어서 실행됩니다.',
  'Run {{command}} to start it.': '시작하려면 {{command}} 명령을 실행하세요.',
  'The supervisor is stopped.': '슈퍼바이저가 중지된 상태입니다.',
  'Treeline is now at version {{version}}.': 'Treeline이 {{version}} 버전으로 바뀌었습니다.',
  'This window is from another build. Reloading it disturbs no session.':
    '이 창은 다른 빌드의 화면입니다. 새로 고침해도 세션에는 영향이 없습니다.',
}
