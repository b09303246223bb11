export const EN = {
  'agent.native': 'Built in. It uses your Anthropic API key.',
  'agent.nativeNoKey': 'It needs an Anthropic API key.',
  'agent.notInstalled':
    '{{title}} is not installed: there is no {{program}} on your PATH. To get it: {{command}}',
  'agent.tooOld': '{{title}} {{version}} is too old. Update it to {{minimum}} or later.',
  'agent.noAdapter':
    '{{title}} is installed, but needs an adapter. To get it: treeline runtimes install {{name}}',
  'agent.noCommand': 'The runtime "{{name}}" has no "command" in the settings.',
  'agent.noProgram': 'The program of the runtime "{{name}}", {{program}}, was not found or cannot be run.',
  'agent.relativeProgram':
    'The program of the runtime "{{name}}", {{program}}, would depend on the working folder. Give its full path.',
  'agent.reservedName': 'A runtime in the settings cannot be called "treeline" or "imported"',
  'agent.unsupported': '{{title}} cannot take {{flags}}.',
  'agent.untrusted':
    '{{title}} would act on {{files}}, and this folder is not trusted. Review and trust it first: treeline trust {{folder}}',
  'agent.awaitsTrust': '{{title}} would act on {{files}}, so it cannot start here until you trust it.',

  'adapter.none': '{{title}} has no adapter to install.',
  'adapter.noNpm':
    'The adapter is installed with npm, which is not on your PATH. Install Node.js, which has it.',
  'adapter.offline':
    'npm could not reach its registry ({{cause}}), so nothing was installed. Check the network, and try again.',
  'adapter.timedOut': 'npm had not finished after {{minutes}} minutes, so nothing was installed.',
  'adapter.failed': 'npm could not install {{spec}}:\n{{output}}',

  'grant.agent-file': 'the configuration in {{file}}',
} as const

export const KO: Record<keyof typeof EN, string> = {
  'agent.native': '내장 런타임입니다. Anthropic API 키를 사용합니다.',
  'agent.nativeNoKey': 'Anthropic API 키가 필요합니다.',
  'agent.notInstalled':
    '{{title}}이(가) 설치되어 있지 않습니다. PATH에 {{program}}이(가) 없습니다. 설치 명령: {{command}}',
  'agent.tooOld': '{{title}} {{version}} 버전은 너무 오래되었습니다. {{minimum}} 이상으로 업데이트하세요.',
  'agent.noAdapter':
    '{{title}}은(는) 설치되어 있지만 어댑터가 필요합니다. 설치 명령: treeline runtimes install {{name}}',
  'agent.noCommand': '설정의 "{{name}}" 런타임에 "command"가 없습니다.',
  'agent.noProgram': '"{{name}}" 런타임의 프로그램({{program}})을 찾을 수 없거나 실행할 수 없습니다.',
  'agent.relativeProgram':
    '"{{name}}" 런타임의 프로그램({{program}})이 작업 폴더에 따라 달라집니다. 전체 경로를 지정하세요.',
  'agent.reservedName': '설정의 런타임 이름으로 "treeline"이나 "imported"는 쓸 수 없습니다',
  'agent.unsupported': '{{title}}에는 {{flags}} 옵션을 쓸 수 없습니다.',
  'agent.untrusted':
    '{{title}}이(가) {{files}}의 내용을 적용하게 되는데, 이 폴더는 신뢰되지 않았습니다. 먼저 검토하고 신뢰하세요: treeline trust {{folder}}',
  'agent.awaitsTrust':
    '{{title}}이(가) {{files}}의 내용을 적용하게 되므로, 신뢰하기 전에는 여기서 시작할 수 없습니다.',

  'adapter.none': '{{title}}에는 설치할 어댑터가 없습니다.',
  'adapter.noNpm': '어댑터는 npm으로 설치하는데 PATH에 npm이 없습니다. npm이 포함된 Node.js를 설치하세요.',
  'adapter.offline':
    'npm이 레지스트리에 연결하지 못해({{cause}}) 아무것도 설치하지 않았습니다. 네트워크를 확인하고 다시 시도하세요.',
  'adapter.timedOut': 'npm이 {{minutes}}분이 지나도 끝나지 않아 아무것도 설치하지 않았습니다.',
  'adapter.failed': 'npm이 {{spec}}을(를) 설치하지 못했습니다.\n{{output}}',

  'grant.agent-file': '{{file}}의 설정',
}
