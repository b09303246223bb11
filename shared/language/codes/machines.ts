export const EN = {
  'machine.badName': 'A name has up to 40 letters, digits, dots, dashes and underscores, such as build-1.',
  'machine.badDestination':
    'A destination is a host from your SSH config, user@host or ssh://user@host:port. Put any options in your SSH config.',
  'machine.badCommand': 'The command must be one line of up to 2,000 characters.',
  'machine.unknown': 'There is no machine named {{name}}.',
  'machine.nameTaken': 'There is already a machine named {{name}}.',
  'machine.isThis': '{{destination}} leads to this same Treeline.',
  'machine.isKnown': '{{destination}} leads to the same Treeline as {{name}}.',
  'machine.noSsh': 'Could not start ssh. Install OpenSSH. {{cause}}',
  'machine.unknownKey':
    'The host key of {{destination}} is not known yet. Run "ssh {{destination}}" in a terminal, check the fingerprint and accept it.',
  'machine.changedKey':
    'The host key of {{destination}} has changed, so this may be another computer. Run "ssh {{destination}}" in a terminal for the details.',
  'machine.password':
    '{{destination}} asks for a password, which Treeline never types. Give it your key with "ssh-copy-id {{destination}}", and load the key with ssh-add.',
  'machine.loginRefused':
    '{{destination}} refused the login. Check the user name, and that your key is loaded with ssh-add.',
  'machine.jumpHost':
    'The login to the jump host on the way to {{destination}} failed. Run "ssh {{destination}}" in a terminal for the details. {{cause}}',
  'machine.unreachable': 'Could not reach {{destination}}. {{cause}}',
  'machine.lost': 'The connection was lost.',
  'machine.slow': 'It is slow to answer.',
  'machine.missing':
    'Treeline was not found on {{destination}}. Install this build there, or add it again with the command that starts it.',
  'machine.outdated': 'Treeline on {{destination}} is too old. Install this build there.',
  'machine.failed': 'Treeline did not start on {{destination}}. {{cause}}',
  'machine.stopped': 'Treeline was shut down there.',
  'machine.misread':
    '{{name}} sent data that this Treeline cannot read ({{cause}}). Bring both to the same version.',
  'machine.offline': '{{name}} is not connected, so nothing was sent. {{cause}}',
  'machine.uncertain':
    'The connection to {{name}} was lost before it answered, so this may or may not have been done. It will not be sent again.',
  'machine.notFound': '{{cause}} No answer came from {{names}}.',
  'machine.ambiguous': 'Ids on several machines start with {{id}}. Type more of it.',
  'machine.mixed': 'These sessions are on different machines. Choose those of one machine.',
  'machine.hereOnly': '{{method}} cannot be sent to another machine.',
  'machine.noKey':
    'Treeline on {{name}} has no API key, and keys never leave their machine. Export ANTHROPIC_API_KEY in your login shell there.',
  'machine.installing': 'Treeline is being installed on {{name}} already.',
  'machine.installFailed': 'Could not install Treeline on {{destination}}. {{cause}}',
  'machine.installCancelled': 'The install on {{destination}} was cancelled.',
  'machine.noNode': 'It has no Node and npm. Install Node 22.19 or later there.',
  'machine.noRemoteMode':
    'This folder is on {{name}}. Treeline can open it in VS Code, Cursor or Zed, which have a remote mode. In a terminal, run: ssh {{destination}}',
  'activity.last-seen': 'Last seen {{time}}',
} as const

export const KO: Partial<Record<keyof typeof EN, string>> = {
  'machine.badName': '이름은 글자, 숫자, 점, 대시, 밑줄로 40자까지 쓸 수 있습니다(예: build-1).',
  'machine.badDestination':
    '대상은 SSH 설정의 호스트, user@host 또는 ssh://user@host:port 형식입니다. 옵션은 SSH 설정에 넣으세요.',
  'machine.badCommand': '명령은 2,000자 이하의 한 줄이어야 합니다.',
  'machine.unknown': '{{name}} 머신이 없습니다.',
  'machine.nameTaken': '{{name}} 머신이 이미 있습니다.',
  'machine.isThis': '{{destination}} 대상은 지금 이 Treeline입니다.',
  'machine.isKnown': '{{destination}} 대상은 {{name}} 머신과 같은 Treeline입니다.',
  'machine.noSsh': 'ssh를 시작하지 못했습니다. OpenSSH를 설치하세요. {{cause}}',
  'machine.unknownKey':
    '{{destination}}의 호스트 키를 아직 모릅니다. 터미널에서 "ssh {{destination}}" 명령을 실행해 지문을 확인하고 수락하세요.',
  'machine.changedKey':
    '{{destination}}의 호스트 키가 바뀌어 다른 컴퓨터일 수 있습니다. 자세한 내용은 터미널에서 "ssh {{destination}}" 명령으로 확인하세요.',
  'machine.password':
    '{{destination}}에서 비밀번호를 요구하지만 Treeline은 비밀번호를 입력하지 않습니다. "ssh-copy-id {{destination}}" 명령으로 키를 등록하고 ssh-add로 키를 불러오세요.',
  'machine.loginRefused':
    '{{destination}}에서 로그인을 거부했습니다. 사용자 이름과, ssh-add로 키를 불러왔는지 확인하세요.',
  'machine.jumpHost':
    '{{destination}}에 연결할 때 거치는 점프 호스트에 로그인하지 못했습니다. 자세한 내용은 터미널에서 "ssh {{destination}}" 명령으로 확인하세요. {{cause}}',
  'machine.unreachable': '{{destination}}에 연결하지 못했습니다. {{cause}}',
  'machine.lost': '연결이 끊어졌습니다.',
  'machine.slow': '응답이 늦어지고 있습니다.',
  'machine.missing':
    '{{destination}}에서 Treeline을 찾지 못했습니다. 이 빌드를 설치하거나 Treeline을 시작하는 명령과 함께 다시 추가하세요.',
  'machine.outdated': '{{destination}}의 Treeline이 너무 오래되었습니다. 이 빌드를 설치하세요.',
  'machine.failed': '{{destination}}에서 Treeline이 시작되지 않았습니다. {{cause}}',
  'machine.stopped': '그 머신에서 Treeline을 종료했습니다.',
  'machine.misread':
    '{{name}} 머신이 이 Treeline이 읽을 수 없는 데이터를 보냈습니다({{cause}}). 두 버전을 맞추세요.',
  'machine.offline': '{{name}} 머신에 연결되어 있지 않아 아무것도 보내지 않았습니다. {{cause}}',
  'machine.uncertain':
    '{{name}} 머신이 답하기 전에 연결이 끊어져 처리되었는지 알 수 없습니다. 다시 보내지 않습니다.',
  'machine.notFound': '{{cause}} {{names}} 머신은 답하지 않았습니다.',
  'machine.ambiguous': '{{id}}(으)로 시작하는 ID가 여러 머신에 있습니다. 더 길게 입력하세요.',
  'machine.mixed': '세션이 서로 다른 머신에 있습니다. 한 머신의 세션만 고르세요.',
  'machine.hereOnly': '{{method}} 요청은 다른 머신으로 보낼 수 없습니다.',
  'machine.noKey':
    '{{name}} 머신의 Treeline에 API 키가 없습니다. 키는 머신 밖으로 보내지 않으니 그 머신의 로그인 셸에 ANTHROPIC_API_KEY를 설정하세요.',
  'machine.installing': '{{name}} 머신에 이미 Treeline을 설치하는 중입니다.',
  'machine.installFailed': '{{destination}}에 Treeline을 설치하지 못했습니다. {{cause}}',
  'machine.installCancelled': '{{destination}}에 설치하는 작업을 취소했습니다.',
  'machine.noNode': 'Node와 npm이 없습니다. 그 머신에 Node 22.19 이상을 설치하세요.',
  'machine.noRemoteMode':
    '이 폴더는 {{name}} 머신에 있습니다. 원격 모드가 있는 VS Code, Cursor, Zed로 열 수 있습니다. 터미널에서는 다음을 실행하세요: ssh {{destination}}',
  'activity.last-seen': '마지막 확인 {{time}}',
}
