export const runtimes = {
  'What other agents load': '다른 에이전트가 읽어 들이는 내용',
  'needs an API key': 'API 키 필요',
  'not available': '사용할 수 없음',
  'needs its adapter': '어댑터 필요',
  'Agent’s choice': '에이전트 기본값',
  'A key saved in Treeline is never passed on.': 'Treeline에 저장한 키는 전달하지 않습니다.',
  '{{title}} signs in as it does in your terminal. A key saved in Treeline is never passed on.':
    '{{title}}은(는) 터미널에서와 같은 계정으로 로그인합니다. Treeline에 저장한 키는 전달하지 않습니다.',
  'It reports no cost, so no budget can stop it.': '비용을 보고하지 않으므로 예산으로 멈출 수 없습니다.',
  'Give {{title}} the {{variable}} from your shell. It then bills that key, not your subscription.':
    '셸의 {{variable}} 값을 {{title}}에 전달합니다. 그러면 구독 대신 이 키로 요금이 청구됩니다.',
  'It needs an adapter from npm: {{package}}': 'npm에서 어댑터를 받아야 합니다: {{package}}',
  'Install the adapter for {{title}}': '{{title}} 어댑터 설치',
  '{{title}} is one step from ready.': '한 단계만 거치면 {{title}}을(를) 쓸 수 있습니다.',
  Install: '설치',
  'Installing…': '설치 중…',

  'Agents on this computer': '이 컴퓨터의 에이전트',
  'Start a session on {{title}}': '{{title}}에서 세션 시작',
  'They use your own sign-in, and need no API key here.':
    '각자의 로그인을 사용하므로 여기에 API 키를 넣을 필요가 없습니다.',
  'Or use Treeline’s own agent': '또는 Treeline 내장 에이전트 사용',
  'Prefer another agent?': '다른 에이전트를 쓰고 싶으신가요?',
  'Claude Code, Codex, Gemini CLI and OpenCode run here too.':
    'Claude Code, Codex, Gemini CLI, OpenCode도 실행할 수 있습니다.',
  'Set one up': '설정하기',

  'Other agents': '다른 에이전트',
  'Looking for agents…': '에이전트를 찾는 중…',
  'Treeline runs the agents on your PATH. Each signs in by itself, and never gets a key saved in Treeline.':
    'Treeline은 PATH에 있는 에이전트를 실행합니다. 로그인은 각 에이전트가 직접 하며, Treeline에 저장한 키는 전달하지 않습니다.',
  'Your own commands': '직접 지정한 명령',
  'Any agent that speaks the Agent Client Protocol can be added. Its variables go in {{path}}.':
    'Agent Client Protocol을 지원하는 에이전트는 모두 추가할 수 있습니다. 환경 변수는 {{path}}에 적습니다.',
  'Remove the command of {{name}}': '{{name}}의 명령 제거',
  Add: '추가',
  'Command that starts it': '시작 명령',
  'Retry in a new session': '새 세션에서 다시 시도',
  'Read-only': '읽기 전용',
  '{{count}} in a terminal': '터미널에서 {{count}}개 실행 중',
  'Copy the sign-in command': '로그인 명령 복사',
  'This call is not run again by itself. Retry once the rule is saved.':
    '이 호출은 저절로 다시 실행되지 않습니다. 규칙을 저장한 뒤 다시 시도하세요.',
  'Runs with {{title}}': '실행 에이전트: {{title}}',
}
