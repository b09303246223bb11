export const sandbox = {
  'Blocked by the sandbox': '샌드박스가 차단함',
  'The sandbox is loosened': '샌드박스가 완화됩니다',
  'Allow this host': '이 호스트 허용',
  'Allow these hosts': '이 호스트들 허용',
  'Run outside the sandbox': '샌드박스 밖에서 실행',
  'Run all {{count}} outside the sandbox': '{{count}}개 모두 샌드박스 밖에서 실행',
  'Run in the sandbox': '샌드박스에서 실행',
  'An allowed host lasts for this session, and the command runs again in the sandbox.':
    '허용한 호스트는 이 세션 동안 유지되며, 명령은 샌드박스에서 다시 실행됩니다.',
  'The settings let no command run outside the sandbox.':
    '설정에 따라 명령을 샌드박스 밖에서 실행할 수 없습니다.',
  'If allowed, it runs in the sandbox.': '허용하면 샌드박스에서 실행됩니다.',
  'If allowed, it runs outside the sandbox.': '허용하면 샌드박스 밖에서 실행됩니다.',
  'Allowed in the sandbox': '샌드박스에서 실행하도록 허용됨',
  'Run commands in the sandbox': '명령을 샌드박스에서 실행',
  'They need no prompt there, write only in the working folders, and reach only the hosts that you allow.':
    '샌드박스의 명령은 확인 없이 실행되며, 작업 폴더에만 쓰고 허용한 호스트에만 연결합니다.',
  '{{agent}} uses its own sandbox, with its own limits.': '{{agent}}의 자체 샌드박스와 그 제한이 적용됩니다.',
  '{{agent}} has no sandbox that Treeline can turn on.':
    '{{agent}}에는 Treeline이 켤 수 있는 샌드박스가 없습니다.',
  'Commands run in the sandbox': '명령이 샌드박스에서 실행됨',
}
