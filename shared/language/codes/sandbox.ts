export const EN = {
  'sandbox.missing':
    'The sandbox cannot start, because this is not installed: {{packages}}. Install it with your package manager, or go without the sandbox (--no-sandbox).',
  'sandbox.cannotStart':
    'The sandbox cannot start: {{cause}} It needs bubblewrap 0.8 or later, and a system that lets users make namespaces.',
  'sandbox.onlyLinux':
    "Treeline's own agent has a sandbox only on Linux and WSL 2, and this session asks for one, perhaps through sandbox.enabled in Claude Code's settings. To go without it, add --no-sandbox, or untick “Run commands in the sandbox” in New session. On macOS, Claude Code and Codex bring their own (--runtime claude-code).",
  'sandbox.tooManyFiles':
    'The command did not run: the deny rules match more files than the sandbox can guard, which is about 3,000. A rule that names a whole folder counts once.',
  'sandbox.noneInAgent':
    '{{title}} has no sandbox that Treeline can turn on, and one was asked for. Choose another agent, or go without it (--no-sandbox).',
  'sandbox.notInMode': '{{title}} has no sandbox in bypassPermissions mode. Choose another mode.',
  'sandbox.agentWouldLeave': '{{agent}} would run this command outside its sandbox.',
  'sandbox.required': 'Managed settings require the sandbox.',
  'sandbox.allows': 'The command runs in the sandbox.',
  'sandbox.allowsEdit': 'A command in the sandbox could make the same change.',
  'sandbox.blocked': 'The sandbox blocked {{what}}. The command may have partly run.',
  'sandbox.inTheWay': '{{blocked}} To run it outside, add its command to sandbox.excludedCommands.',
  'sandbox.host': 'a connection to {{host}}',
  'sandbox.deniedHost': 'a connection to {{host}}, which cannot be allowed',
  'sandbox.write': 'writing {{path}}',
  'sandbox.read': 'reading {{path}}',
  'sandbox.undone': 'writing {{path}} (what was written is now in {{keptAt}})',
  'sandbox.socket': 'a Unix socket',
  'sandbox.notACommand': "Only a command of Treeline's own agent can be run in the sandbox.",
  'sandbox.portMoved':
    'Port {{port}} is taken on this computer, so the server in the sandbox is at http://localhost:{{hostPort}}',
  'grant.sandbox': '{{count}} settings that loosen the sandbox in {{file}}',
  'grant.sandbox_one': '1 setting that loosens the sandbox in {{file}}',
} as const

export const KO: Partial<Record<keyof typeof EN, string>> = {
  'sandbox.missing':
    '다음 패키지가 설치되어 있지 않아 샌드박스를 시작할 수 없습니다: {{packages}}. 패키지 관리자로 설치하거나 샌드박스 없이 실행하세요(--no-sandbox).',
  'sandbox.cannotStart':
    '샌드박스를 시작할 수 없습니다: {{cause}} bubblewrap 0.8 이상과 사용자 네임스페이스를 허용하는 시스템이 필요합니다.',
  'sandbox.onlyLinux':
    'Treeline 자체 에이전트의 샌드박스는 Linux와 WSL 2에서만 동작하는데, 이 세션은 샌드박스를 요청합니다. Claude Code 설정의 sandbox.enabled 때문일 수 있습니다. 샌드박스 없이 실행하려면 --no-sandbox를 붙이거나 새 세션에서 “명령을 샌드박스에서 실행” 선택을 해제하세요. macOS에서는 Claude Code와 Codex가 자체 샌드박스를 제공합니다(--runtime claude-code).',
  'sandbox.tooManyFiles':
    '명령을 실행하지 않았습니다. 거부 규칙에 해당하는 파일이 샌드박스가 보호할 수 있는 수(약 3,000개)보다 많습니다. 폴더 전체를 지정한 규칙은 하나로 셉니다.',
  'sandbox.noneInAgent':
    '샌드박스를 요청했지만 {{title}}에는 Treeline이 켤 수 있는 샌드박스가 없습니다. 다른 에이전트를 고르거나 샌드박스 없이 실행하세요(--no-sandbox).',
  'sandbox.notInMode': 'bypassPermissions 모드에서는 {{title}}에 샌드박스가 없습니다. 다른 모드를 고르세요.',
  'sandbox.agentWouldLeave': '{{agent}}에서 이 명령을 샌드박스 밖에서 실행하려고 합니다.',
  'sandbox.required': '관리 설정이 샌드박스를 요구합니다.',
  'sandbox.allows': '명령이 샌드박스에서 실행됩니다.',
  'sandbox.allowsEdit': '샌드박스의 명령으로도 할 수 있는 변경입니다.',
  'sandbox.blocked': '샌드박스가 막았습니다: {{what}}. 명령의 일부는 실행되었을 수 있습니다.',
  'sandbox.inTheWay':
    '{{blocked}} 샌드박스 밖에서 실행하려면 그 명령을 sandbox.excludedCommands에 추가하세요.',
  'sandbox.host': '{{host}} 연결',
  'sandbox.deniedHost': '{{host}} 연결(허용할 수 없음)',
  'sandbox.write': '{{path}} 쓰기',
  'sandbox.read': '{{path}} 읽기',
  'sandbox.undone': '{{path}} 쓰기(쓴 내용의 보관 위치: {{keptAt}})',
  'sandbox.socket': 'Unix 소켓',
  'sandbox.notACommand': 'Treeline 자체 에이전트의 명령만 샌드박스에서 실행할 수 있습니다.',
  'sandbox.portMoved':
    '이 컴퓨터에서 {{port}} 포트가 사용 중이어서 샌드박스의 서버 주소는 다음과 같습니다: http://localhost:{{hostPort}}',
  'grant.sandbox': '{{file}}의 샌드박스 완화 설정 {{count}}개',
}
