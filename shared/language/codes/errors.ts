export const EN = {
  'list.more': '{{count}} more',
  'list.pair': '{{first}}{{separator}}{{second}}',

  // Sessions and agents
  'session.archiveRunning': 'A session cannot be archived while it runs. {{remedy}}',
  'session.deleteRunning': 'A session cannot be deleted while it runs. {{remedy}}',
  'fork.noDirective': 'Say what the fork should do: /fork DIRECTIVE.',
  'fork.nested': 'A fork cannot fork. It can start named subagents.',
  'fork.nothingYet': 'This agent has no conversation to fork yet.',
  'attach.toCommand': 'A /command takes no attachments. Send them in a message of their own.',
  'attach.tooLarge': 'As the model gets them, the attachments are over {{megabytes}} MB. Send fewer at once.',
  'attach.failed': '{{name}} cannot be attached. {{cause}}',
  'image.unknownFormat': 'It is not a PNG, JPEG, GIF or WebP image.',
  'image.pastLimits': 'The image could not be decoded within {{seconds}} s and {{gigabytes}} GB of memory.',
  'image.undecodable': 'The image cannot be decoded: {{cause}}',

  // Teams
  'team.unknownName': 'Nobody here is called "{{name}}". The names are: {{names}}.',
  'task.ownerStopped': 'The user stopped {{name}}, so it takes no task.',
  'task.unknown': 'There is no task #{{id}}.',
  'task.cycle': 'That would make task #{{id}} wait for itself.',
  'task.mayNotUnblock': 'Only the lead or the user can take a blocker off a task.',
  'task.notBlockedBy': 'Task #{{id}} does not wait for #{{other}}.',
  'task.taken': 'Task #{{id}} already belongs to {{owner}}.',
  'task.completed': 'Task #{{id}} is already completed.',
  'task.blocked': 'Task #{{id}} is blocked by {{blockers}}.',

  // Folders and files
  'folder.missing': 'The folder {{path}} does not exist.',
  'folder.unreadable': 'The folder {{path}} cannot be opened: {{cause}}.',
  'folder.isFile': '{{path}} is a file, not a folder.',
  'folder.unlistable': 'The folder {{path}} cannot be listed: {{cause}}.',
  'folder.projectGone':
    'The project folder {{path}} is gone. If you moved it, start a session in its new place, and Treeline will find this worktree there.',
  'file.missing': '{{path}} does not exist',
  'file.notFolder': '{{path}} is a file, not a folder',
  'file.isFolder': '{{path}} is a folder, not a file',
  'file.forbidden': 'you do not have permission to use {{path}}',
  'file.readOnly': 'the disk is read-only',
  'file.diskFull': 'the disk is full',
  'file.overQuota': 'your share of the disk is used up',
  'file.linkLoop': 'its links lead round in a circle',
  'file.longName': 'the path, or a name in it, is too long',
  'file.brokenLink': 'what it leads to is gone',

  // Import and export
  'import.busy': '{{path}} is being imported. Wait for that, or cancel it.',
  'import.stopped': 'The import stopped: {{cause}}. What it had copied is kept.',
  'import.missing': 'There is nothing to import: {{path}} does not exist.',
  'import.unopenable': 'There is nothing to import: {{path}} cannot be opened: {{cause}}.',
  'import.special': '{{path}} is neither a file nor a folder.',
  'import.unlistable': 'It cannot be listed: {{cause}}.',
  'import.unreadable': 'It cannot be read: {{cause}}.',
  'import.badLink': 'The link cannot be followed: {{cause}}.',
  'import.notObject': 'The line is not a JSON object.',
  'import.badMessage': 'The line has a message that is neither text nor a list of blocks.',
  'import.longLine': 'The line is over the limit of 64 MB.',
  'import.notJson': 'The line is not one whole JSON value in UTF-8.',
  'import.notUtf8': 'The line is not UTF-8. Save the file as UTF-8.',
  'import.cutOff': '{{fault}} The file may be cut off here.',
  'export.failed': 'The export cannot be written: {{cause}}.',

  // Keys and addresses
  'key.badAddress': 'ANTHROPIC_BASE_URL must be a whole address that starts with https:// or http://.',
  'key.loginInAddress':
    'ANTHROPIC_BASE_URL is stored, so it cannot hold a login. Send that in ANTHROPIC_CUSTOM_HEADERS.',
  'key.rejected': 'The API rejected this key: {{detail}}',

  // Settings and definitions
  'settings.trustOutdated':
    'The folder’s files changed after they were listed, so it was not trusted. Look at the list again.',
  'definition.unknown': 'There is no such definition in this folder. It may have been deleted.',
  'definition.nameTaken': '{{path}} already defines "{{name}}". Choose another name.',
  'definition.unreadable': 'Could not read {{path}} ({{cause}}).',
  'definition.uncreatable': 'Could not write in {{path}} ({{cause}}).',
  'definition.unwritable': 'Could not change {{path}} ({{cause}}).',

  // Usage
  'usage.reversed': 'The first day, {{first}}, is after the last, {{last}}.',
  'usage.tooLong': 'The period is over the limit of {{days}} days.',
  'usage.overdetermined': 'Give at most two of the first day, the last day and the number of days.',

  // The supervisor and its database
  'supervisor.unreachable': 'Could not reach the supervisor.',
  'supervisor.lost': 'The connection to the supervisor was lost.',
  'request.tooLarge': 'The request is over the limit of 32 MB.',
  'database.unopenable': 'Could not open {{path}}: {{cause}}. It was left as it is.',
  'database.tooNew':
    '{{path}} was written by a newer version of Treeline (format {{format}}; this version reads up to {{known}}). Upgrade Treeline to open it. It was left as it is.',
  'database.noBackup':
    'Could not back up the database to {{path}} before upgrading it: {{cause}}. It was left as it is. The copy needs as much free space as the database takes.',
  'database.damaged':
    'The database {{path}} is damaged ({{detail}}). It was left as it is. Shut Treeline down, then restore a backup, or move the file and its -wal file away to start afresh.',
  'database.unwritable':
    'The disk is {{state}}, so nothing can be saved in {{path}}. Free some space to go on. What was saved is safe.',
  'database.full': 'full',
  'database.failing': 'full or failing',

  // Ids
  'lookup.agent': 'session or agent',
  'lookup.item': 'inbox item',
  'lookup.unknown': 'No {{noun}} has the id "{{id}}".',
  'runtime.unknown': 'There is no runtime called "{{name}}".',
  'runtime.unable': "This session's runtime, {{runtime}}, cannot do that.",
  'runtime.leadOnly': '{{runtime}} cannot do that to a subagent. Try its session, {{session}}.',
  'runtime.notOffered': '{{runtime}} does not offer "{{wanted}}" in this session. It offers: {{offered}}.',
  'runtime.noneOffered': '{{runtime}} does not let that be changed in this session.',
  'runtime.read-only':
    'This session belongs to Claude Code, so Treeline only shows it. To take it further, use "Continue in Treeline" (treeline continue).',

  // Sessions and agents
  'session.stopFirst': 'Stop it first.',
  'session.letItEnd': 'Let it end in Claude Code, or turn watching off.',
  'agent.foregroundOnly':
    'This session keeps every agent in the foreground (CLAUDE_CODE_DISABLE_BACKGROUND_TASKS).',
  'agent.noneInForeground': 'No subagent is running in the foreground here.',
  'agent.atWork': 'The agent is at work. Stop it, or wait until it ends.',
  'message.gone': 'That message has been read or withdrawn already.',
  'attach.toAnswer': 'An answer takes no attachments.',
  'item.needsNoVariables': 'This item does not ask for environment variables.',
  'item.untrustedRule':
    'The rule would have no effect until {{project}} is trusted. Run treeline trust {{folder}} first.',

  // Teams

  // Folders and files
  'open.failed': '{{program}} failed ({{cause}}). {{remedy}}',
  'open.notFound': 'Could not find {{names}}. {{remedy}}',
  'open.nameEditor': 'Name your editor’s command in Settings, under Programs.',
  'open.nameTerminal': 'Name your terminal’s command in Settings, under Programs.',
  'open.install': 'Install it, or open the folder in an editor or a terminal.',

  // Import and export
  'import.alreadyOwn': "This session is Treeline's own. Send it a message to resume it.",
  'import.retried': 'This agent has been retried already.',
  'import.needsRuntime': 'This takes an API key, or the agent that the session came from. {{lack}}',
  'import.sameRuntime':
    'This agent is retried in its own session, on {{runtime}}. Only an imported one can change its runtime.',
  'import.onlyElsewhere': 'Only an imported agent can be retried in another folder.',

  // Keys and addresses
  'key.badHeader': 'Line {{line}} of ANTHROPIC_CUSTOM_HEADERS must be "Name: value", in Latin letters.',
  'key.malformed': 'An API key has no spaces or special letters. Copy it again, with nothing around it.',
  'key.empty': 'The key is empty.',
  'key.badWorkspace': 'Give the workspace’s ID, which starts with wrkspc_, and not its name.',
  'key.fromEnvironment': 'The key comes from ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN. Unset it there.',
  'key.keychainLocked': 'The keychain did not let go of the key. Unlock it and try again.',

  // Settings and definitions
  'settings.unwritable': 'Could not change {{path}} ({{cause}}). It is as it was.',
  'settings.notJson': '{{path}} cannot be read as JSON: {{cause}}.',
  'settings.foreignFile': '{{path}} is not one of the project’s or your own settings files.',
  'definition.fileGone': '{{path}} no longer exists.',
  'definition.noProject': 'This folder is no project. Save it as your own.',
  'definition.foreignFile': '{{path}} is not in the project’s or your own agents folder.',
  'definition.deletedMeanwhile': '{{path}} was deleted after you opened it. Nothing was changed.',
  'definition.changedMeanwhile': '{{path}} changed on disk after you opened it. Nothing was changed.',

  // Usage

  // The supervisor and its database
  'supervisor.stopping': 'The supervisor is stopping.',
  'supervisor.unknownMethod': 'This supervisor has no method "{{method}}".',

  // Ids
  'lookup.ambiguous': 'More than one {{noun}} has an id that starts with "{{id}}". Give more of it.',
  'lookup.isItem': 'It is an inbox item, from the agent {{agent}}.',
  'lookup.isAgent': 'It is a session or an agent, which waits on {{items}}.',
  'model.unknown':
    'Unknown model "{{name}}". Use {{aliases}} or a full id such as claude-sonnet-5-6, or add it to "models" in Treeline\'s settings.json.',

  // Sessions and agents

  // Teams

  // Folders and files

  // Import and export

  // Keys and addresses

  // Settings and definitions

  // Usage

  // The supervisor and its database

  // Ids

  // Sessions and agents
  'session.noKey':
    "There is no API key. Set ANTHROPIC_API_KEY, or enter a key in Treeline's window. The agents that treeline runtimes lists need none.",
  'session.nothingYet': 'A new session has no conversation to fork or compact yet.',

  // Teams

  // Folders and files

  // Import and export

  // Keys and addresses

  // Settings and definitions

  // Usage

  // The supervisor and its database

  // Ids

  // Sessions and agents

  // Teams

  // Folders and files

  // Import and export

  // Keys and addresses

  // Settings and definitions

  // Usage

  // The supervisor and its database

  // Ids

  // Sessions and agents

  // Teams

  // Folders and files

  // Import and export

  // Keys and addresses

  // Settings and definitions

  // Usage

  // The supervisor and its database

  // Ids

  // Sessions and agents

  // Teams

  // Folders and files

  // Import and export

  // Keys and addresses

  // Settings and definitions

  // Usage

  // The supervisor and its database

  // Ids

  // What a person typed
  'request.noPath': 'The path is empty.',
  'request.noRule': 'The rule is empty.',
  'request.noRules': 'There is no rule to save.',
  'request.noTitle': 'The title is empty.',
  'request.noAnswer': 'The answer is empty.',
  'request.noPrompt': 'The prompt is empty. Say what the agent should do.',
  'request.longPrompt': 'The prompt is over the limit of 1,000,000 characters. Put it in a file instead.',
  'request.longQuery': 'The query is over the limit of 1,000 characters.',
  'request.longNote': 'A note may have up to 10,000 characters.',
  'request.longDefinition': 'The definition is over the limit of 1 MB. Shorten it.',

  // Faults in a file
  'settings.fault': '{{path}} has a fault. {{faults}}.',
  'settings.wholeFile': 'the file',
  'settings.misspelt': '{{key}}: Write it as {{meant}}',
  'settings.unknownModel': 'defaultModel: It must be an alias or the id of a model in the table',
  'supervisor.stopped': 'The supervisor is stopped.',

  // Sessions and agents

  // Teams

  // Folders and files

  // Import and export

  // Keys and addresses

  // Settings and definitions

  // Usage

  // The supervisor and its database

  // Ids

  // The way to the API, as a detail of another message
  'network.badProxy': '{{variable}} is not the address of an HTTP, HTTPS or SOCKS5 proxy',
  'network.proxyStatus': 'the proxy answered with HTTP {{status}}',
  'network.proxyLogin': 'the proxy answered with HTTP 407, and wants a login',
  'network.untrusted': '{{reason}} ({{advice}})',
  'network.nameAuthority': 'name its authority’s PEM file in NODE_EXTRA_CA_CERTS',
  'network.noCertificate': '{{path}} holds no certificate in PEM form',
  'network.unreadable': '{{path}} cannot be read: {{cause}}',
  'network.timedOut': 'the request timed out',
  'network.brokeOff': 'the reply broke off',
  'network.tooLarge': 'the answer is over {{megabytes}} MB',
  'network.slept': 'the connection was lost in sleep',
  'network.notApi': 'the answer is not from a Messages API: check ANTHROPIC_BASE_URL',

  // What is wrong with a value, after its name
  'must.number': 'It must be a number',
  'must.int': 'It must be a whole number',
  'must.string': 'It must be text',
  'must.kind': 'It must be a JSON {{kind}}',
  'must.oneOf': 'It must be one of {{values}}',
  'must.above': 'It must be more than {{limit}}',
  'must.atLeast': 'It must be at least {{limit}}',
  'must.atMost': 'It must be at most {{limit}}',
  'must.empty': 'It must not be empty',
  'must.long': 'It takes up to {{limit}} characters',
  'must.url': 'It must start with https:// or http://',
  'attach.longText': 'A text file may have up to {{limit}} kB.',
  'attach.tooMany': 'A message may have up to {{limit}} attachments.',
  'start.oldRuns':
    'Treeline 0.1.0 is still running, and cannot hand over to this version. Run "treeline shutdown" and try again. Unfinished sessions then resume.',
} as const

export const KO: Record<keyof typeof EN, string> = {
  'list.more': '그 외 {{count}}개',
  'list.pair': '{{first}}{{separator}}{{second}}',

  'session.archiveRunning': '실행 중인 세션은 보관할 수 없습니다. {{remedy}}',
  'session.deleteRunning': '실행 중인 세션은 삭제할 수 없습니다. {{remedy}}',
  'fork.noDirective': '포크가 할 일을 적어 주세요: /fork 지시 내용',
  'fork.nested': '포크는 다시 포크할 수 없습니다. 이름을 지정한 하위 에이전트는 시작할 수 있습니다.',
  'fork.nothingYet': '이 에이전트에는 아직 포크할 대화가 없습니다.',
  'attach.toCommand': '/명령에는 파일을 첨부할 수 없습니다. 별도의 메시지로 보내세요.',
  'attach.tooLarge': '모델에 전달되는 첨부 파일이 {{megabytes}}MB를 넘습니다. 나누어 보내세요.',
  'attach.failed': '{{name}} 파일을 첨부할 수 없습니다. {{cause}}',
  'image.unknownFormat': 'PNG, JPEG, GIF, WebP 이미지가 아닙니다.',
  'image.pastLimits': '{{seconds}}초와 메모리 {{gigabytes}}GB 안에서 이미지를 해석하지 못했습니다.',
  'image.undecodable': '이미지를 해석할 수 없습니다: {{cause}}',

  'team.unknownName': '“{{name}}” 이름을 가진 에이전트가 없습니다. 쓸 수 있는 이름: {{names}}',
  'task.ownerStopped': '사용자가 중지한 {{name}}에게는 작업을 맡길 수 없습니다.',
  'task.unknown': '#{{id}} 작업이 없습니다.',
  'task.cycle': '그러면 #{{id}} 작업이 자기 자신을 기다리게 됩니다.',
  'task.mayNotUnblock': '선행 작업은 리드나 사용자만 해제할 수 있습니다.',
  'task.notBlockedBy': '#{{id}} 작업은 #{{other}} 작업을 기다리고 있지 않습니다.',
  'task.taken': '#{{id}} 작업은 이미 {{owner}} 담당입니다.',
  'task.completed': '#{{id}} 작업은 이미 완료되었습니다.',
  'task.blocked': '#{{id}} 작업은 {{blockers}} 작업이 끝나야 시작할 수 있습니다.',

  'folder.missing': '{{path}} 폴더가 없습니다.',
  'folder.unreadable': '{{path}} 폴더를 열 수 없습니다: {{cause}}',
  'folder.isFile': '{{path}} 경로는 폴더가 아니라 파일입니다.',
  'folder.unlistable': '{{path}} 폴더의 내용을 읽을 수 없습니다: {{cause}}',
  'folder.projectGone':
    '프로젝트 폴더 {{path}}이(가) 없습니다. 옮겼다면 새 위치에서 세션을 시작하세요. Treeline이 그곳에서 이 워크트리를 찾습니다.',
  'file.missing': '{{path}} 경로가 없습니다',
  'file.notFolder': '{{path}} 경로는 폴더가 아니라 파일입니다',
  'file.isFolder': '{{path}} 경로는 파일이 아니라 폴더입니다',
  'file.forbidden': '{{path}}에 접근할 권한이 없습니다',
  'file.readOnly': '디스크가 읽기 전용입니다',
  'file.diskFull': '디스크가 가득 찼습니다',
  'file.overQuota': '디스크 할당량을 모두 썼습니다',
  'file.linkLoop': '링크가 순환합니다',
  'file.longName': '경로나 그 안의 이름이 너무 깁니다',
  'file.brokenLink': '링크의 대상이 없습니다',

  'import.busy': '{{path}} 경로를 가져오는 중입니다. 끝나기를 기다리거나 취소하세요.',
  'import.stopped': '가져오기가 중단되었습니다: {{cause}}. 이미 복사한 내용은 남아 있습니다.',
  'import.missing': '가져올 내용이 없습니다. {{path}} 경로가 없습니다.',
  'import.unopenable': '가져올 내용이 없습니다. {{path}} 경로를 열 수 없습니다: {{cause}}',
  'import.special': '{{path}} 경로는 파일도 폴더도 아닙니다.',
  'import.unlistable': '내용을 나열할 수 없습니다: {{cause}}',
  'import.unreadable': '읽을 수 없습니다: {{cause}}',
  'import.badLink': '링크를 따라갈 수 없습니다: {{cause}}',
  'import.notObject': '이 줄은 JSON 객체가 아닙니다.',
  'import.badMessage': '이 줄의 메시지는 텍스트도 블록 목록도 아닙니다.',
  'import.longLine': '이 줄은 64MB 제한을 넘습니다.',
  'import.notJson': '이 줄은 온전한 UTF-8 JSON 값이 아닙니다.',
  'import.notUtf8': '이 줄은 UTF-8이 아닙니다. 파일을 UTF-8로 저장하세요.',
  'import.cutOff': '{{fault}} 파일이 여기서 잘렸을 수 있습니다.',
  'export.failed': '내보낼 수 없습니다: {{cause}}',

  'key.badAddress': 'ANTHROPIC_BASE_URL은 https:// 또는 http://로 시작하는 전체 주소여야 합니다.',
  'key.loginInAddress':
    'ANTHROPIC_BASE_URL은 저장되는 값이므로 로그인 정보를 넣을 수 없습니다. ANTHROPIC_CUSTOM_HEADERS로 보내세요.',
  'key.rejected': 'API가 이 키를 거부했습니다: {{detail}}',

  'settings.trustOutdated':
    '목록을 보여 준 뒤 폴더의 파일이 바뀌어 신뢰하지 않았습니다. 목록을 다시 확인하세요.',
  'definition.unknown': '이 폴더에 그런 정의가 없습니다. 삭제되었을 수 있습니다.',
  'definition.nameTaken': '{{path}} 파일이 이미 “{{name}}” 이름을 쓰고 있습니다. 다른 이름을 고르세요.',
  'definition.unreadable': '{{path}} 파일을 읽지 못했습니다({{cause}}).',
  'definition.uncreatable': '{{path}} 폴더에 쓰지 못했습니다({{cause}}).',
  'definition.unwritable': '{{path}} 파일을 바꾸지 못했습니다({{cause}}).',

  'usage.reversed': '시작일({{first}})이 종료일({{last}})보다 늦습니다.',
  'usage.tooLong': '기간이 {{days}}일 제한을 넘습니다.',
  'usage.overdetermined': '시작일, 종료일, 일수 중 두 가지까지만 지정하세요.',

  'supervisor.unreachable': '슈퍼바이저에 연결할 수 없습니다.',
  'supervisor.lost': '슈퍼바이저와의 연결이 끊겼습니다.',
  'request.tooLarge': '요청이 32MB 제한을 넘습니다.',
  'database.unopenable': '{{path}} 파일을 열지 못했습니다: {{cause}}. 파일은 그대로 두었습니다.',
  'database.tooNew':
    '{{path}} 파일은 더 새로운 Treeline에서 만든 것입니다(형식 {{format}}, 이 버전은 {{known}}까지 지원). 열려면 Treeline을 업그레이드하세요. 파일은 그대로 두었습니다.',
  'database.noBackup':
    '업그레이드 전에 데이터베이스를 {{path}}에 백업하지 못했습니다: {{cause}}. 데이터베이스는 그대로 두었습니다. 백업에는 데이터베이스 크기만큼의 여유 공간이 필요합니다.',
  'database.damaged':
    '{{path}} 데이터베이스가 손상되었습니다({{detail}}). 파일은 그대로 두었습니다. Treeline을 종료한 뒤 백업을 복원하거나, 이 파일과 -wal 파일을 다른 곳으로 옮겨 새로 시작하세요.',
  'database.unwritable':
    '디스크 문제({{state}})로 {{path}}에 저장할 수 없습니다. 계속하려면 공간을 확보하세요. 이미 저장된 내용은 안전합니다.',
  'database.full': '공간 부족',
  'database.failing': '공간 부족 또는 고장',

  'lookup.agent': '세션이나 에이전트',
  'lookup.item': '받은 요청',
  'lookup.unknown': 'ID “{{id}}”에 해당하는 {{noun}}을(를) 찾을 수 없습니다.',
  'runtime.unknown': '"{{name}}"(이)라는 런타임이 없습니다.',
  'runtime.unable': '이 세션의 런타임({{runtime}})은 그 작업을 할 수 없습니다.',
  'runtime.leadOnly':
    '{{runtime}}에서는 서브에이전트에 그렇게 할 수 없습니다. 세션 {{session}}에 시도하세요.',
  'runtime.notOffered':
    '{{runtime}}은(는) 이 세션에서 "{{wanted}}"을(를) 제공하지 않습니다. 제공하는 것: {{offered}}.',
  'runtime.noneOffered': '{{runtime}}에서는 이 세션의 해당 설정을 바꿀 수 없습니다.',
  'runtime.read-only':
    '이 세션은 Claude Code의 것이어서 Treeline은 보여 주기만 합니다. 이어 가려면 "Treeline에서 계속"(treeline continue)을 사용하세요.',

  'session.stopFirst': '먼저 중지하세요.',
  'session.letItEnd': 'Claude Code에서 끝나기를 기다리거나 관찰을 끄세요.',
  'agent.foregroundOnly':
    '이 세션은 모든 에이전트를 포그라운드에서 실행합니다(CLAUDE_CODE_DISABLE_BACKGROUND_TASKS).',
  'agent.noneInForeground': '포그라운드에서 실행 중인 하위 에이전트가 없습니다.',
  'agent.atWork': '에이전트가 작업 중입니다. 중지하거나 끝날 때까지 기다리세요.',
  'message.gone': '이미 읽었거나 취소된 메시지입니다.',
  'attach.toAnswer': '답변에는 파일을 첨부할 수 없습니다.',
  'item.needsNoVariables': '환경 변수를 요청하는 항목이 아닙니다.',
  'item.untrustedRule':
    '{{project}} 폴더를 신뢰하기 전에는 이 규칙이 적용되지 않습니다. 먼저 treeline trust {{folder}} 명령을 실행하세요.',

  'open.failed': '{{program}} 실행에 실패했습니다({{cause}}). {{remedy}}',
  'open.notFound': '프로그램을 찾을 수 없습니다({{names}}). {{remedy}}',
  'open.nameEditor': '설정의 프로그램 항목에 편집기 명령을 입력하세요.',
  'open.nameTerminal': '설정의 프로그램 항목에 터미널 명령을 입력하세요.',
  'open.install': '설치하거나, 편집기나 터미널에서 폴더를 여세요.',

  'import.alreadyOwn': 'Treeline의 세션입니다. 메시지를 보내면 재개됩니다.',
  'import.retried': '이미 다시 시도한 에이전트입니다.',
  'import.needsRuntime': 'API 키나 이 세션을 실행했던 에이전트가 필요합니다. {{lack}}',
  'import.sameRuntime':
    '이 에이전트는 자기 세션의 {{runtime}}에서 다시 시도합니다. 가져온 에이전트만 런타임을 바꿀 수 있습니다.',
  'import.onlyElsewhere': '가져온 에이전트만 다른 폴더에서 다시 시도할 수 있습니다.',

  'key.badHeader': 'ANTHROPIC_CUSTOM_HEADERS의 {{line}}번째 줄은 로마자로 쓴 “이름: 값” 형식이어야 합니다.',
  'key.malformed': 'API 키에는 공백이나 특수 문자가 없습니다. 키만 다시 복사하세요.',
  'key.empty': '키가 비어 있습니다.',
  'key.badWorkspace': '워크스페이스의 이름이 아니라 wrkspc_로 시작하는 ID를 입력하세요.',
  'key.fromEnvironment':
    'ANTHROPIC_API_KEY 또는 ANTHROPIC_AUTH_TOKEN에서 가져온 키입니다. 그 변수를 해제하세요.',
  'key.keychainLocked': '키체인에서 키를 지우지 못했습니다. 잠금을 풀고 다시 시도하세요.',

  'settings.unwritable': '{{path}} 파일을 바꾸지 못했습니다({{cause}}). 파일은 그대로입니다.',
  'settings.notJson': '{{path}} 파일을 JSON으로 읽을 수 없습니다: {{cause}}',
  'settings.foreignFile': '{{path}} 파일은 프로젝트 설정도 내 설정도 아닙니다.',
  'definition.fileGone': '{{path}} 파일이 더 이상 없습니다.',
  'definition.noProject': '이 폴더는 프로젝트가 아닙니다. 내 정의로 저장하세요.',
  'definition.foreignFile': '{{path}} 파일은 프로젝트나 내 에이전트 폴더에 있지 않습니다.',
  'definition.deletedMeanwhile': '{{path}} 파일이 연 뒤에 삭제되었습니다. 아무것도 바꾸지 않았습니다.',
  'definition.changedMeanwhile':
    '{{path}} 파일이 연 뒤에 디스크에서 바뀌었습니다. 아무것도 바꾸지 않았습니다.',

  'supervisor.stopping': '슈퍼바이저가 종료되는 중입니다.',
  'supervisor.unknownMethod': '이 슈퍼바이저에는 “{{method}}” 메서드가 없습니다.',

  'lookup.ambiguous': 'ID가 “{{id}}”(으)로 시작하는 {{noun}}이(가) 여러 개입니다. ID를 더 길게 입력하세요.',
  'lookup.isItem': '{{agent}} 에이전트의 받은 요청입니다.',
  'lookup.isAgent': '세션이나 에이전트의 ID이며, {{items}} 항목을 기다리고 있습니다.',
  'model.unknown':
    '“{{name}}” 모델을 알 수 없습니다. {{aliases}} 중 하나나 claude-sonnet-5-6 같은 전체 ID를 쓰거나, Treeline의 settings.json에서 “models”에 추가하세요.',

  'session.noKey':
    'API 키가 없습니다. ANTHROPIC_API_KEY를 설정하거나 Treeline 창에서 키를 입력하세요. treeline runtimes에 나오는 다른 에이전트는 키가 필요 없습니다.',
  'session.nothingYet': '새 세션에는 아직 포크하거나 압축할 대화가 없습니다.',

  'request.noPath': '경로가 비어 있습니다.',
  'request.noRule': '규칙이 비어 있습니다.',
  'request.noRules': '저장할 규칙이 없습니다.',
  'request.noTitle': '제목이 비어 있습니다.',
  'request.noAnswer': '답변이 비어 있습니다.',
  'request.noPrompt': '프롬프트가 비어 있습니다. 에이전트가 할 일을 적어 주세요.',
  'request.longPrompt': '프롬프트가 1,000,000자 제한을 넘습니다. 파일에 담아 주세요.',
  'request.longQuery': '검색어가 1,000자 제한을 넘습니다.',
  'request.longNote': '메모는 10,000자까지 쓸 수 있습니다.',
  'request.longDefinition': '정의가 1MB 제한을 넘습니다. 길이를 줄이세요.',

  'settings.fault': '{{path}} 파일에 오류가 있습니다. {{faults}}.',
  'settings.wholeFile': '파일 전체',
  'settings.misspelt': '{{key}}: {{meant}}(으)로 써야 합니다',
  'settings.unknownModel': 'defaultModel: 별칭이거나 모델 표에 있는 ID여야 합니다',
  'supervisor.stopped': '슈퍼바이저가 중지된 상태입니다.',
  'network.badProxy': '{{variable}} 값은 HTTP, HTTPS 또는 SOCKS5 프록시 주소가 아닙니다',
  'network.proxyStatus': '프록시가 HTTP {{status}} 상태로 응답했습니다',
  'network.proxyLogin': '프록시가 로그인을 요구합니다(HTTP 407)',
  'network.untrusted': '인증서를 신뢰할 수 없습니다: {{reason}} ({{advice}})',
  'network.nameAuthority': '인증 기관의 PEM 파일을 NODE_EXTRA_CA_CERTS에 지정하세요',
  'network.noCertificate': '{{path}}에 PEM 형식의 인증서가 없습니다',
  'network.unreadable': '{{path}} 파일을 읽을 수 없습니다: {{cause}}',
  'network.timedOut': '요청 시간이 초과되었습니다',
  'network.brokeOff': '응답이 도중에 끊겼습니다',
  'network.tooLarge': '응답이 {{megabytes}} MB를 넘습니다',
  'network.slept': '절전 중에 연결이 끊겼습니다',
  'network.notApi': 'Messages API의 응답이 아닙니다. ANTHROPIC_BASE_URL을 확인하세요',
  'must.number': '숫자여야 합니다',
  'must.int': '정수여야 합니다',
  'must.string': '텍스트여야 합니다',
  'must.kind': '{{kind}} 형식의 JSON 값이어야 합니다',
  'must.oneOf': '다음 중 하나여야 합니다: {{values}}',
  'must.above': '{{limit}}보다 커야 합니다',
  'must.atLeast': '{{limit}} 이상이어야 합니다',
  'must.atMost': '{{limit}} 이하여야 합니다',
  'must.empty': '비워 둘 수 없습니다',
  'must.long': '{{limit}}자까지 쓸 수 있습니다',
  'must.url': 'https:// 또는 http://로 시작해야 합니다',
  'attach.longText': '텍스트 파일은 {{limit}}kB까지 첨부할 수 있습니다.',
  'attach.tooMany': '메시지 하나에 파일을 {{limit}}개까지 첨부할 수 있습니다.',
  'start.oldRuns':
    'Treeline 0.1.0이 아직 실행 중이며 새 버전에 넘겨주지 못합니다. "treeline shutdown" 명령을 실행한 뒤 다시 시도하세요. 끝나지 않은 세션은 그때 이어집니다.',
}
