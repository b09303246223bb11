export const machines = {
  Offline: '오프라인',
  Connected: '연결됨',
  'Login failed': '로그인 실패',
  'Treeline is missing': 'Treeline 없음',
  'Treeline is too old': 'Treeline이 오래됨',
  'Shut down': '종료됨',
  '{{name}} is not connected.': '{{name}} 머신에 연결되어 있지 않습니다.',
  'See why': '이유 보기',
  'What you type is kept, for you to send when it is back.': '입력한 내용은 보관되니 다시 연결되면 보내세요.',
  'This leaves out {{names}}, which did not answer.': '응답하지 않은 {{names}} 머신은 빠져 있습니다.',
  '{{count}} machines offline': '머신 {{count}}대 오프라인',
  'Resume {{count}} paused machines': '일시 정지된 머신 {{count}}대 재개',
  'Sessions on other machines join the tree, the inbox and the archive, over your own ssh. Each machine keeps its own keys, settings and budgets.':
    '다른 머신의 세션이 사용자의 ssh를 통해 트리, 받은 요청, 보관함에 함께 표시됩니다. 키, 설정, 예산은 머신마다 따로 둡니다.',
  Machines: '머신',
  Machine: '머신',
  'Add a machine': '머신 추가',
  'Install this build': '이 빌드 설치',
  Reconnect: '다시 연결',
  'Remove…': '제거…',
  'Remove {{name}}?': '{{name}} 머신을 제거할까요?',
  'Its sessions leave this window, and go on working and spending there. Nothing is deleted.':
    '이 창에서는 세션이 사라지지만 그 머신에서는 계속 작업하고 비용이 발생합니다. 아무것도 삭제되지 않습니다.',
  'SSH destination': 'SSH 대상',
  'Hosts in your SSH config': 'SSH 설정의 호스트',
  'Treeline is not on its PATH?': '그 머신의 PATH에 Treeline이 없나요?',
  'The login must work without a password, as with a key in your agent.':
    'ssh-agent에 키를 등록하는 등 비밀번호 없이 로그인할 수 있어야 합니다.',
  'This machine': '이 머신',
  'No answer came from {{names}}': '{{names}} 머신이 응답하지 않았습니다',
  'The rest are paused. Sessions there go on until their machine connects again, and are paused then.':
    '나머지는 일시 정지했습니다. 그 머신의 세션은 계속 실행되다가 다시 연결될 때 일시 정지됩니다.',
  'The rest go on. A machine that was paused stays so: resume it once it is connected.':
    '나머지는 재개했습니다. 일시 정지된 머신은 그대로이니 연결된 뒤 재개하세요.',
  'On the machine {{name}}': '{{name}} 머신에 있음',
  'Add or manage machines': '머신 추가 및 관리',
  'Work on a dev server?': '개발 서버에서 작업하나요?',
  'Run sessions there over SSH, with its own key.': 'SSH로 그 서버의 키를 써서 세션을 실행하세요.',
  'The window edits only this machine’s definitions.': '창에서는 이 머신의 정의만 편집할 수 있습니다.',
  '{{name}} is not connected. You can answer when it is back.':
    '{{name}} 머신에 연결되어 있지 않습니다. 다시 연결되면 답할 수 있습니다.',
  'Keys never leave their machine. Give Treeline a working key on {{name}}, then resume.':
    '키는 머신 밖으로 보내지 않습니다. {{name}} 머신의 Treeline에 유효한 키를 설정한 뒤 재개하세요.',
  'These cover this machine alone. Each other machine has budgets and limits of its own, which are set there.':
    '이 머신에만 적용됩니다. 다른 머신의 예산과 한도는 각 머신에서 따로 설정합니다.',
  'By machine': '머신별',
  'Each budget covers one machine, and none covers their sum. The other figures add up all machines.':
    '예산은 머신 하나에만 적용되며 합계에 대한 예산은 없습니다. 나머지 수치는 모든 머신의 합계입니다.',
  Paused: '일시 정지됨',
  'That was not sent. {{name}} is back, so try again.':
    '보내지 않았습니다. {{name}} 머신이 다시 연결되었으니 다시 시도하세요.',
  'Its machine is not connected. This loads when it is back.':
    '머신에 연결되어 있지 않습니다. 다시 연결되면 불러옵니다.',
}
