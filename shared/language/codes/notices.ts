export const EN = {
  'summary.exitCode': 'exit code {{exitCode}}',

  // What an agent is doing, and why it was stopped
  'activity.starting': 'Starting',
  'activity.thinking': 'Thinking',
  'activity.compacting': 'Compacting its context',
  'activity.awaiting-slot': 'Waiting for a request slot',
  'activity.awaiting-wake-up': 'Waiting for its scheduled wake-up',
  'activity.awaiting-upgrade': 'Waiting for an upgrade',
  'activity.disk-full': 'The data folder’s disk is full or failing. Free some space to go on',
  'activity.database-damaged': 'The database is damaged. Shut Treeline down and restore a backup',
  'activity.settings-unreadable': 'Treeline’s settings.json has a fault. Correct it to go on',
  'activity.no-environment': 'Lacks some of its environment variables',
  'activity.has-question': 'Has a question',
  'activity.has-plan': 'Has a plan for you to approve',
  'activity.team-idle': 'The team is idle, with tasks open',
  'activity.reached-limit': 'Reached a limit',
  'activity.paused-at-limit': 'Paused at a limit',
  'activity.paused': 'Paused with all sessions',
  'activity.retried': 'Retried in the foreground',
  'calling.Read': 'Reading {{subject}}',
  'calling.Write': 'Writing {{subject}}',
  'calling.Edit': 'Editing {{subject}}',
  'calling.Bash': 'Running {{subject}}',
  'calling.Glob': 'Finding {{subject}}',
  'calling.Grep': 'Searching {{subject}}',
  'calling.SendMessage': 'Messaging {{subject}}',
  'calling.WebFetch': 'Fetching {{subject}}',
  'calling.WebSearch': 'Searching the web for {{subject}}',
  'activity.calling': 'Using {{tool}} {{subject}}',
  'activity.askingToRun': 'Asks to run {{label}}',
  'activity.asking': 'Asks: {{label}}',
  'activity.denied': 'Denied: {{label}}',
  'activity.awaiting-agents': 'Waiting for {{count}} agents',
  'activity.awaiting-agents_one': 'Waiting for 1 agent',
  'activity.awaiting-task': 'Waiting for task {{taskId}}',
  'activity.on-task': 'Task {{taskId}}: {{subject}}',
  'activity.idle': 'Idle',
  'activity.idleAfter': 'Idle: {{report}}',
  'retry.rate-limit': 'Rate limited',
  'retry.overloaded': 'API overloaded',
  'retry.server-error': 'API error',
  'retry.broken-stream': 'Reply broke off',
  'retry.unreachable': 'API unreachable',
  'retry.shortly': '{{cause}}, resumes shortly',
  'retry.inSeconds': '{{cause}}, resumes in {{count}} s',
  'retry.inMinutes': '{{cause}}, resumes in {{count}} min',
  'stop.interrupted': 'Interrupted by the user.',
  'stop.byUser': 'Stopped by the user.',
  'stop.byParent': 'Stopped by the agent above it.',
  'stop.atBudget': 'Stopped at its budget.',
  'held.paused': 'Interrupted, since all sessions were paused.',
  'held.budget': 'Interrupted, since a budget was reached.',

  // A tool's result in a few words
  'summary.lines': '{{count}} lines',
  'summary.lines_one': '1 line',
  'summary.range': 'lines {{range}} of {{total}}',
  'summary.files': '{{count}} files',
  'summary.files_one': '1 file',
  'summary.atLeastFiles': 'at least {{count}} files',
  'summary.over': 'over {{found}}',
  'summary.characters': '{{count}} characters',
  'summary.characters_one': '1 character',
  'summary.sources': '{{count}} sources',
  'summary.sources_one': '1 source',
  'summary.tasks': '{{count}} tasks',
  'summary.tasks_one': '1 task',
  'summary.noFiles': 'no files',
  'summary.noMatches': 'no matches',
  'summary.noOutput': 'no output',
  'summary.empty': 'empty',
  'summary.image': '{{size}} image',
  'summary.interrupted': 'interrupted',
  'summary.denied': 'denied',
  'summary.timedOut': 'timed out',
  'summary.background': 'in the background',
  'summary.teammate': 'teammate',
  'summary.handoff': 'to {{name}}',
  'summary.delay': 'in {{seconds}} s',
  'summary.connected': '{{connected}} of {{total}} connected',
  'summary.loaded': 'loaded',

  // Notices for the user
  'compact.nothing': 'There is nothing to compact yet.',
  'compact.blocked': 'A PreCompact hook blocked the compaction: {{why}}',
  'compact.noSummary':
    'The model wrote no summary, so the conversation could not be compacted. Send a message to try again.',
  'skill.unknown': 'There is no skill or command /{{name}}, so this goes to the model as it is.',
  'skill.agentsOnly': 'Only an agent can use the skill {{name}} (user-invocable: false in {{path}}).',
  'skill.commandNotRun': "The skill's command `{{command}}` was not run. {{why}}",
  'prompt.blocked': 'A UserPromptSubmit hook blocked the prompt: {{why}}',
  'reply.thinkingDropped':
    "The API refused the model's earlier thinking, so the conversation goes on without it.",
  'reply.malformed': 'A reply had malformed tool calls and was discarded.',
  'reply.offSchema': 'A reply did not fit its schema and was discarded.',
  'hook.overridden': 'A hook refused to let the agent stop {{count}} times in a row, and was overridden.',
  'notice.unsent_one': 'Not sent: 1 queued message.',
  'notice.projectMoved': 'The project has moved from {{from}} to {{to}}, and its worktrees with it.',

  // Why an agent failed
  'failure.overflow':
    "The conversation does not fit the model's context window, and could not be compacted to fit. Start a new session, or choose a model with a larger one.",
  'failure.unknownModel':
    'The API does not know the model {{model}} ({{detail}}). Choose another model or check ANTHROPIC_BASE_URL, then send a message to resume.',
  'failure.request': 'The request to the model failed ({{detail}}). Send a message to try again.',
  'failure.requestId': '{{detail}}, request {{id}}',

  // What Treeline tells an agent. The model reads the English.
  'told.planAndSubmit':
    'Plan mode is on: you can read and search, and every change will be denied. When you know enough, submit your plan with ExitPlanMode.',
  'told.planAndAnswer':
    'Plan mode is on: you can read and search, and every change will be denied. When you know enough, give your findings and plan as your answer.',
  'told.planOver': 'Plan mode is off: you may make changes again.',
  'told.nowAllowed':
    'The user has now allowed a call that was denied, so it runs once, as you made it. Carry on from its result.',
  'told.emptyReply': 'Your reply was empty. Carry on, or give your final answer.',
  'told.cutOff': 'Your reply was cut off at the output limit. Continue from where it stopped.',
  'told.hookObjects': 'A hook wants you to go on:\n{{why}}',
  'told.mentionRuns':
    'The user asked for the {{name}} agent, so it now runs on their message. Take its report into account.',

  // A tool's result in a few words

  // Notices for the user
  'notice.settingUp': 'Setting up the worktree: {{command}}',
  'notice.setUp': 'The worktree is set up.',
  'notice.forked': 'Forked as {{name}}: {{directive}}',
  'notice.modelReplaced': '{{wanted}} is not available, so the conversation goes on with {{model}}.',
  'notice.commandsEnded':
    'The background commands that were running here ended when Treeline stopped, and were not started again.',

  // Why an agent failed
  'failure.bypassForbidden':
    'Settings forbid bypassPermissions here (permissions.disableBypassPermissionsMode).',

  // What Treeline tells an agent. The model reads the English.
  'told.begunElsewhere': 'This conversation was begun in Claude Code.',
  'told.continued':
    'The conversation now goes on in Treeline. Use only the tools that you have now, and read a file again before you edit it.',
  'told.goOn':
    'You were interrupted for a while, and so were any subagents of yours. Check what is done, and go on with the rest.',
  'told.retry':
    'The user can now be asked for permission. Try again what was denied, and finish the task:\n{{calls}}',
  'told.summary': 'A summary of the conversation so far:\n\n{{summary}}',
  'told.idleAnswer': 'The user answered.\n\n{{question}}\n{{answer}}',
  'told.team':
    'You lead a team that the user chose. Split the goal into tasks with TaskCreate, and give each an owner. Teammates are idle, and know nothing of the goal, until a task or a message reaches them.\n{{roster}}',
  'told.teammatePlan':
    'Your teammate {{name}} has submitted this plan, and waits for the user to approve it:\n\n{{plan}}',
  'told.taskTaken': 'This task is no longer yours, so stop work on it.',
  'told.taskCompleted': 'This task was marked completed for you, so stop work on it.',
  'told.taskChanged': 'This task of yours was changed. It now reads:',
  'told.taskAdded': 'The user added a task. See that it gets done.',
  'told.taskReady': 'This task is yours, and can start now.',
  'told.taskFree': 'This task can start now. Claim it if it suits you and is still free.',
  'told.commandEnded': 'Background command {{id}} ({{command}}) {{report}}',
  'told.exited': 'exited with code {{exitCode}}. {{printed}}',
  'told.noOutput': 'It printed nothing.',
  'told.output': '{{saved}} It ends:\n\n{{last}}',
  'told.outputSaved': 'Its output is in {{path}}.',
  'told.outputLost': 'Its output could not be saved: {{cause}}.',
  'told.wakeUp': 'The wake-up that you scheduled is due.\n{{note}}',

  // Why an agent could not go on
  'stop.byHook': 'A hook in {{source}} stopped the agent.',
  'failure.workerEnded': 'The worker process ended ({{how}}).',
  'failure.crashes':
    'It lost its worker {{count}} times in a row with no progress between, the last time on a worker of its own. {{cause}}',
  'failure.handoffs':
    'The conversation was handed over {{count}} times without an answer, so {{origin}} was refused. Send a message to go on.',
  'failure.refused': 'The model refused to go on. Reword the request, or choose another model.',
  'failure.refusedBecause':
    'The model refused to go on ({{why}}). Reword the request, or choose another model.',

  // Configuration that is not in force
  'notice.untrusted': '{{folder}} is not trusted, so the session starts without {{withheld}}.',
  'notice.faultyFiles': 'Not all of {{count}} configuration files could be used. `treeline agents` says why.',
  'notice.faultyFiles_one': 'Not all of 1 configuration file could be used. `treeline agents` says why.',
  'hook.faulty':
    'A {{event}} hook in {{source}} ({{command}}) gave an answer that needs correcting. {{problems}}',
  'hook.cannotBlock': 'A {{event}} hook cannot block anything.',
  'hook.cannotAsk': 'A {{event}} hook cannot ask the user.',
  'hook.detached': 'Nothing waits for this hook, so its answer has no effect.',
  'hook.resultFinal': "This tool's result cannot be replaced. The model gets the hook's version after it.",
  'hook.wrongExitCode': 'Exit code {{exitCode}} blocks nothing. Only 2 does.',
  'hook.notJson': 'Its output is not one valid JSON object.',
  'hook.badValue': 'has a value that this field does not take.',
  'hook.belongsInside': 'belongs in hookSpecificOutput, as "{{key}}".',
  'hook.belongsOutside': 'belongs at the top level, as "{{key}}".',
  'hook.badDecision': 'must be "block" or "approve", at the top level.',
  'hook.unknownField': 'is not a field that Treeline acts on.',
  'hook.wrongEvent': '"{{key}}" is for {{events}}, not {{event}}.',
  'mcp.problem': 'MCP server {{name}} ({{source}}): {{problem}}',
  'mcp.closed': 'The connection closed.',
  'mcp.timedOut': 'It did not answer within {{seconds}} s. {{variable}} sets the limit, in milliseconds.',
  'mcp.stderr': '{{ending}}\nIts last error output:\n{{output}}',
  'mcp.badUrl': 'Its url is not an http or https address without a login. Is each variable in it set?',
  'mcp.badHeader': 'Its header {{header}} holds a character that HTTP does not allow.',
  'mcp.status': 'It answered with HTTP {{status}}. {{message}}',
  'mcp.tooLarge': 'It sent a message over the limit of {{megabytes}} MB.',
  'mcp.namelessTool': 'A tool that has no name is left out.',
  'mcp.toolLeftOut': 'Its tool {{name}} is left out: {{cause}}.',
  'mcp.taskOnly': 'it runs only as an MCP task, which Treeline does not support',
  'mcp.badSchema': 'its inputSchema is not a JSON Schema',

  // A tool's result in a few words

  // Notices for the user

  // Why an agent failed

  // What Treeline tells an agent. The model reads the English.

  // A tool's result in a few words

  // Notices for the user
  'notice.unsent': 'Not sent: {{count}} queued messages.',
  'notice.unconfirmed': 'The agent had not confirmed your last message, so it is kept as not sent.',

  // Why an agent failed

  // What Treeline tells an agent. The model reads the English.
  'told.worktreeIncomplete':
    'Your worktree was not made completely, so check what it lacks before you rely on it.\n\n{{problems}}',

  // Why an agent could not go on
  'stop.toRetry': 'Stopped, to be retried in the foreground.',
  'failure.malformedCalls':
    'The model keeps making malformed tool calls. Send a message to try again, or choose another model.',
  'failure.tooLong':
    'The model keeps running into its output limit. Send a message that asks for the work in smaller pieces.',
  'failure.offSchema': 'The model keeps giving replies that do not fit their schema.',
  'failure.unknownStop':
    'The model stopped for a reason that Treeline does not know ({{reason}}). Send a message to go on.',
  'prompt.notSentBecause': 'Not sent to the model ({{why}}): {{typed}}',
  'prompt.notSent': 'Not sent to the model: {{typed}}',

  // Configuration that is not in force
  'hook.changeLost': 'Its change is lost, since another hook ({{other}}) made a different one. Join the two.',

  // A tool's result in a few words

  // Notices for the user

  // Why an agent failed

  // What Treeline tells an agent. The model reads the English.

  // Why an agent could not go on

  // Configuration that is not in force

  // A tool's result in a few words

  // Notices for the user

  // Why an agent failed

  // What Treeline tells an agent. The model reads the English.

  // Why an agent could not go on

  // Configuration that is not in force

  // A tool's result in a few words

  // Notices for the user

  // Why an agent failed

  // What Treeline tells an agent. The model reads the English.

  // Why an agent could not go on

  // Configuration that is not in force

  // A tool's result in a few words

  // Notices for the user

  // Why an agent failed

  // What Treeline tells an agent. The model reads the English.

  // Why an agent could not go on

  // Configuration that is not in force

  // Why an imported agent counts as stopped
  'stop.cutOff': 'Its transcript ends in the middle of a turn.',
  'stop.unwatched': 'It had not ended when Treeline stopped watching.',

  // Handoffs, agent tools and their callbacks
  'link.handoff': 'the handoff to {{agent}} in {{owner}}',
  'link.tool': 'the agent tool {{name}} in {{owner}}',
  'link.noAgent': 'There is no agent named "{{agent}}" for {{origin}}.',
  'link.badSchema': 'The schema of {{origin}} is invalid: {{cause}}.',
  'callback.exited': 'The {{option}} callback of {{origin}} exited with code {{status}}.{{output}}',
  'callback.slow': 'The {{option}} callback of {{origin}} took over {{seconds}} s.{{output}}',
  'callback.notFlag': 'The {{option}} callback of {{origin}} must print true or false.',
  'callback.silent': 'The {{option}} callback of {{origin}} printed nothing.',

  // The descriptions of the built-in agents
  'builtIn.general-purpose':
    'Carries out a self-contained task of several steps, with every tool: research, changes to code, running commands.',
  'builtIn.Explore':
    'Finds things in a codebase quickly and cheaply, and changes nothing. Use it to locate code or learn how something works. Say in the brief how thorough to be: quick, medium or very thorough.',
  'builtIn.Plan':
    'Studies the code and designs how to make a change, without making it. Use it before work that spans several files or has real alternatives.',
  'builtIn.research':
    'Leads research on an open question: plans it, runs researchers in parallel on a cheaper model, and writes one answer with sources.',
  'builtIn.researcher':
    'Looks into one narrow question on the web or in files, cheaply, and reports findings with their sources. It changes nothing.',
  'builtIn.guide':
    'Answers questions about Treeline itself (its window, command line, permissions, agents and settings) from its manual.',
} as const

export const KO: Record<Exclude<keyof typeof EN, `${string}_one`>, string> = {
  'summary.exitCode': '종료 코드 {{exitCode}}',

  'activity.starting': '시작하는 중',
  'activity.thinking': '생각 중',
  'activity.compacting': '컨텍스트 압축 중',
  'activity.awaiting-slot': '요청 순서를 기다리는 중',
  'activity.awaiting-wake-up': '예약된 재개 시각을 기다리는 중',
  'activity.awaiting-upgrade': '업그레이드를 기다리는 중',
  'activity.disk-full': '데이터 폴더의 디스크가 가득 찼거나 오류가 있습니다. 계속하려면 공간을 확보하세요',
  'activity.database-damaged': '데이터베이스가 손상되었습니다. Treeline을 종료하고 백업을 복원하세요',
  'activity.settings-unreadable': 'Treeline의 settings.json에 오류가 있습니다. 계속하려면 파일을 고치세요',
  'activity.no-environment': '환경 변수 일부가 없습니다',
  'activity.has-question': '질문 있음',
  'activity.has-plan': '승인할 계획 있음',
  'activity.team-idle': '남은 작업이 있지만 팀이 유휴 상태',
  'activity.reached-limit': '한도 도달',
  'activity.paused-at-limit': '한도에서 일시 정지됨',
  'activity.paused': '모든 세션과 함께 일시 정지됨',
  'activity.retried': '포그라운드에서 다시 시도함',
  'calling.Read': '{{subject}} 읽는 중',
  'calling.Write': '{{subject}} 쓰는 중',
  'calling.Edit': '{{subject}} 편집 중',
  'calling.Bash': '{{subject}} 실행 중',
  'calling.Glob': '{{subject}} 찾는 중',
  'calling.Grep': '{{subject}} 검색 중',
  'calling.SendMessage': '{{subject}}에게 메시지 보내는 중',
  'calling.WebFetch': '{{subject}} 가져오는 중',
  'calling.WebSearch': '웹에서 {{subject}} 검색 중',
  'activity.calling': '{{tool}} 사용 중 {{subject}}',
  'activity.askingToRun': '실행 요청: {{label}}',
  'activity.asking': '권한 요청: {{label}}',
  'activity.denied': '거부됨: {{label}}',
  'activity.awaiting-agents': '에이전트 {{count}}개를 기다리는 중',
  'activity.awaiting-task': '{{taskId}}번 작업을 기다리는 중',
  'activity.on-task': '{{taskId}}번 작업: {{subject}}',
  'activity.idle': '유휴',
  'activity.idleAfter': '유휴: {{report}}',
  'retry.rate-limit': '요청 한도 초과',
  'retry.overloaded': 'API 과부하',
  'retry.server-error': 'API 오류',
  'retry.broken-stream': '응답 끊김',
  'retry.unreachable': 'API 연결 불가',
  'retry.shortly': '{{cause}}, 곧 재개',
  'retry.inSeconds': '{{cause}}, {{count}}초 후 재개',
  'retry.inMinutes': '{{cause}}, {{count}}분 후 재개',
  'stop.interrupted': '사용자가 중단했습니다.',
  'stop.byUser': '사용자가 중지했습니다.',
  'stop.byParent': '상위 에이전트가 중지했습니다.',
  'stop.atBudget': '예산에 도달해 중지되었습니다.',
  'held.paused': '모든 세션이 일시 정지되어 중단되었습니다.',
  'held.budget': '예산에 도달해 중단되었습니다.',

  'summary.lines': '{{count}}줄',
  'summary.range': '{{total}}줄 중 {{range}}줄',
  'summary.files': '파일 {{count}}개',
  'summary.atLeastFiles': '파일 {{count}}개 이상',
  'summary.over': '{{found}} 초과',
  'summary.characters': '{{count}}자',
  'summary.sources': '출처 {{count}}개',
  'summary.tasks': '작업 {{count}}개',
  'summary.noFiles': '파일 없음',
  'summary.noMatches': '일치 항목 없음',
  'summary.noOutput': '출력 없음',
  'summary.empty': '비어 있음',
  'summary.image': '{{size}} 이미지',
  'summary.interrupted': '중단됨',
  'summary.denied': '거부됨',
  'summary.timedOut': '시간 초과',
  'summary.background': '백그라운드',
  'summary.teammate': '팀원',
  'summary.handoff': '{{name}}에게',
  'summary.delay': '{{seconds}}초 후',
  'summary.connected': '{{total}}개 중 {{connected}}개 연결됨',
  'summary.loaded': '불러옴',

  'compact.nothing': '아직 압축할 내용이 없습니다.',
  'compact.blocked': 'PreCompact 훅이 압축을 차단했습니다: {{why}}',
  'compact.noSummary': '모델이 요약을 쓰지 않아 대화를 압축하지 못했습니다. 메시지를 보내 다시 시도하세요.',
  'skill.unknown': '/{{name}} 스킬이나 명령이 없어 입력한 그대로 모델에 보냅니다.',
  'skill.agentsOnly': '{{name}} 스킬은 에이전트만 쓸 수 있습니다({{path}}의 user-invocable: false).',
  'skill.commandNotRun': '스킬의 `{{command}}` 명령을 실행하지 않았습니다. {{why}}',
  'prompt.blocked': 'UserPromptSubmit 훅이 프롬프트를 차단했습니다: {{why}}',
  'reply.thinkingDropped': 'API가 모델의 이전 생각을 거부해, 그 내용 없이 대화를 이어 갑니다.',
  'reply.malformed': '도구 호출 형식이 잘못된 응답을 버렸습니다.',
  'reply.offSchema': '스키마에 맞지 않는 응답을 버렸습니다.',
  'hook.overridden': '훅이 에이전트의 종료를 {{count}}번 연속으로 막아, 훅을 무시하고 끝냈습니다.',
  'notice.projectMoved': '프로젝트가 워크트리와 함께 {{from}}에서 {{to}}(으)로 옮겨졌습니다.',

  'failure.overflow':
    '대화가 모델의 컨텍스트 창에 들어가지 않으며, 압축해도 맞출 수 없었습니다. 새 세션을 시작하거나 컨텍스트가 더 큰 모델을 고르세요.',
  'failure.unknownModel':
    'API가 {{model}} 모델을 알지 못합니다({{detail}}). 다른 모델을 고르거나 ANTHROPIC_BASE_URL을 확인한 뒤 메시지를 보내 재개하세요.',
  'failure.request': '모델 요청이 실패했습니다({{detail}}). 메시지를 보내 다시 시도하세요.',
  'failure.requestId': '{{detail}}, 요청 {{id}}',

  'told.planAndSubmit':
    '계획 모드가 켜졌습니다. 읽기와 검색만 할 수 있고 모든 변경은 거부됩니다. 충분히 파악하면 ExitPlanMode로 계획을 제출하세요.',
  'told.planAndAnswer':
    '계획 모드가 켜졌습니다. 읽기와 검색만 할 수 있고 모든 변경은 거부됩니다. 충분히 파악하면 알아낸 내용과 계획을 답변으로 주세요.',
  'told.planOver': '계획 모드가 꺼졌습니다. 다시 변경할 수 있습니다.',
  'told.nowAllowed':
    '거부되었던 호출을 사용자가 허용해 그대로 한 번 실행합니다. 그 결과부터 이어서 진행하세요.',
  'told.emptyReply': '응답이 비어 있었습니다. 계속 진행하거나 최종 답변을 주세요.',
  'told.cutOff': '응답이 출력 한도에서 잘렸습니다. 멈춘 곳부터 이어서 쓰세요.',
  'told.hookObjects': '훅이 작업을 계속하라고 합니다:\n{{why}}',
  'told.mentionRuns':
    '사용자가 {{name}} 에이전트를 지목해, 그 에이전트가 사용자의 메시지를 처리합니다. 그 보고를 반영하세요.',

  'notice.settingUp': '워크트리 준비 중: {{command}}',
  'notice.setUp': '워크트리가 준비되었습니다.',
  'notice.forked': '{{name}}(으)로 포크했습니다: {{directive}}',
  'notice.modelReplaced': '{{wanted}} 모델을 쓸 수 없어 {{model}} 모델로 대화를 이어 갑니다.',
  'notice.commandsEnded':
    '여기서 실행 중이던 백그라운드 명령은 Treeline이 멈출 때 종료되었으며 다시 시작하지 않았습니다.',

  'failure.bypassForbidden':
    '이곳에서는 설정이 bypassPermissions 모드를 금지합니다(permissions.disableBypassPermissionsMode).',

  'told.begunElsewhere': '이 대화는 Claude Code에서 시작되었습니다.',
  'told.continued':
    '이제 Treeline에서 대화를 이어 갑니다. 지금 가진 도구만 쓰고, 파일을 편집하기 전에 다시 읽으세요.',
  'told.goOn':
    '작업이 잠시 중단되었고, 서브에이전트가 있었다면 함께 중단되었습니다. 끝난 부분을 확인하고 나머지를 이어서 하세요.',
  'told.retry':
    '이제 사용자에게 권한을 물을 수 있습니다. 거부된 호출을 다시 시도하고 작업을 마치세요:\n{{calls}}',
  'told.summary': '지금까지의 대화 요약:\n\n{{summary}}',
  'told.idleAnswer': '사용자가 답했습니다.\n\n{{question}}\n{{answer}}',
  'told.team':
    '사용자가 고른 팀을 이끕니다. TaskCreate로 목표를 작업으로 나누고 각각 담당자를 정하세요. 팀원은 작업이나 메시지를 받기 전까지 유휴 상태이며 목표를 알지 못합니다.\n{{roster}}',
  'told.teammatePlan': '팀원 {{name}}이(가) 이 계획을 제출하고 사용자의 승인을 기다립니다:\n\n{{plan}}',
  'told.taskTaken': '이 작업은 더 이상 담당이 아니므로 작업을 멈추세요.',
  'told.taskCompleted': '이 작업이 완료로 표시되었으므로 작업을 멈추세요.',
  'told.taskChanged': '담당 작업이 다음과 같이 바뀌었습니다:',
  'told.taskAdded': '사용자가 작업을 추가했습니다. 완료되도록 챙기세요.',
  'told.taskReady': '담당 작업이며 지금 시작할 수 있습니다.',
  'told.taskFree': '이 작업을 지금 시작할 수 있습니다. 적합하고 아직 담당자가 없으면 맡으세요.',
  'told.commandEnded': '백그라운드 명령 {{id}}({{command}}): {{report}}',
  'told.exited': '종료 코드 {{exitCode}}. {{printed}}',
  'told.noOutput': '출력은 없습니다.',
  'told.output': '{{saved}} 마지막 부분:\n\n{{last}}',
  'told.outputSaved': '출력은 {{path}}에 있습니다.',
  'told.outputLost': '출력을 저장하지 못했습니다({{cause}}).',
  'told.wakeUp': '예약한 재개 시각이 되었습니다.\n{{note}}',

  'stop.byHook': '{{source}}의 훅이 에이전트를 중지했습니다.',
  'failure.workerEnded': '워커 프로세스가 종료되었습니다({{how}}).',
  'failure.crashes':
    '진전 없이 워커가 {{count}}번 연속 종료되었으며, 마지막에는 전용 워커에서 실행했습니다. {{cause}}',
  'failure.handoffs':
    '답변 없이 대화가 {{count}}번 넘겨져 다음 핸드오프({{origin}})를 거부했습니다. 메시지를 보내 계속하세요.',
  'failure.refused': '모델이 진행을 거부했습니다. 요청을 다르게 표현하거나 다른 모델을 고르세요.',
  'failure.refusedBecause':
    '모델이 진행을 거부했습니다({{why}}). 요청을 다르게 표현하거나 다른 모델을 고르세요.',

  'notice.untrusted': '{{folder}} 폴더를 신뢰하지 않아 다음을 빼고 세션을 시작합니다: {{withheld}}',
  'notice.faultyFiles':
    '설정 파일 {{count}}개에 쓸 수 없는 부분이 있습니다. 이유는 `treeline agents`로 확인하세요.',
  'hook.faulty': '{{source}}의 {{event}} 훅({{command}})이 고쳐야 할 응답을 했습니다. {{problems}}',
  'hook.cannotBlock': '{{event}} 훅은 아무것도 차단할 수 없습니다.',
  'hook.cannotAsk': '{{event}} 훅은 사용자에게 물을 수 없습니다.',
  'hook.detached': '이 훅의 결과를 기다리지 않으므로 응답은 효과가 없습니다.',
  'hook.resultFinal': '이 도구의 결과는 바꿀 수 없습니다. 모델은 원래 결과 뒤에 훅의 결과를 받습니다.',
  'hook.wrongExitCode': '종료 코드 {{exitCode}}은(는) 아무것도 차단하지 않습니다. 차단하려면 2를 쓰세요.',
  'hook.notJson': '출력이 올바른 JSON 객체 하나가 아닙니다.',
  'hook.badValue': '필드에는 쓸 수 없는 값입니다.',
  'hook.belongsInside': '필드는 hookSpecificOutput 안에 “{{key}}”(으)로 써야 합니다.',
  'hook.belongsOutside': '필드는 최상위에 “{{key}}”(으)로 써야 합니다.',
  'hook.badDecision': '필드는 최상위에 “block” 또는 “approve”로 써야 합니다.',
  'hook.unknownField': '필드는 Treeline이 처리하지 않습니다.',
  'hook.wrongEvent': '“{{key}}” 필드는 {{event}} 이벤트가 아니라 {{events}} 이벤트용입니다.',
  'mcp.problem': 'MCP 서버 {{name}}({{source}}): {{problem}}',
  'mcp.closed': '연결이 닫혔습니다.',
  'mcp.timedOut':
    '{{seconds}}초 안에 응답하지 않았습니다. 제한 시간은 {{variable}} 변수에 밀리초로 정합니다.',
  'mcp.stderr': '{{ending}}\n마지막 오류 출력:\n{{output}}',
  'mcp.badUrl':
    'url이 로그인 정보 없는 http 또는 https 주소가 아닙니다. 주소에 쓴 변수가 모두 설정되어 있나요?',
  'mcp.badHeader': '{{header}} 헤더에 HTTP에서 허용하지 않는 문자가 있습니다.',
  'mcp.status': 'HTTP {{status}}(으)로 응답했습니다. {{message}}',
  'mcp.tooLarge': '{{megabytes}}MB 제한을 넘는 메시지를 보냈습니다.',
  'mcp.namelessTool': '이름이 없는 도구는 제외합니다.',
  'mcp.toolLeftOut': '{{name}} 도구는 제외합니다: {{cause}}.',
  'mcp.taskOnly': 'Treeline이 지원하지 않는 MCP 태스크로만 실행됩니다',
  'mcp.badSchema': 'inputSchema가 JSON 스키마가 아닙니다',

  'notice.unsent': '대기 중이던 메시지 {{count}}개를 보내지 않았습니다.',
  'notice.unconfirmed':
    '에이전트가 마지막 메시지를 받았는지 확인되지 않아, 보내지 않은 메시지로 남겨 둡니다.',

  'told.worktreeIncomplete':
    '워크트리가 온전히 만들어지지 않았습니다. 쓰기 전에 빠진 것이 없는지 확인하세요.\n\n{{problems}}',

  'stop.toRetry': '포그라운드에서 다시 시도하기 위해 중지했습니다.',
  'failure.malformedCalls':
    '모델이 잘못된 형식의 도구 호출을 반복합니다. 메시지를 보내 다시 시도하거나 다른 모델을 고르세요.',
  'failure.tooLong': '모델이 계속 출력 한도에 걸립니다. 작업을 더 작게 나누라는 메시지를 보내세요.',
  'failure.offSchema': '모델이 스키마에 맞지 않는 응답을 반복합니다.',
  'failure.unknownStop':
    'Treeline이 알지 못하는 이유({{reason}})로 모델이 멈췄습니다. 메시지를 보내 계속하세요.',
  'prompt.notSentBecause': '모델에 보내지 않았습니다({{why}}): {{typed}}',
  'prompt.notSent': '모델에 보내지 않았습니다: {{typed}}',

  'hook.changeLost': '다른 훅({{other}})이 다르게 바꿔 이 훅의 변경은 사라집니다. 두 훅을 합치세요.',

  'stop.cutOff': '대화 기록이 턴 도중에 끝나 있습니다.',
  'stop.unwatched': 'Treeline이 관찰을 멈출 때까지 끝나지 않았습니다.',
  'link.handoff': '{{owner}}의 {{agent}} 핸드오프',
  'link.tool': '{{owner}}의 에이전트 도구 {{name}}',
  'link.noAgent': '{{origin}}: “{{agent}}” 에이전트가 없습니다.',
  'link.badSchema': '{{origin}}: 스키마가 올바르지 않습니다. {{cause}}',
  'callback.exited': '{{origin}}: {{option}} 콜백이 종료 코드 {{status}}번으로 끝났습니다.{{output}}',
  'callback.slow': '{{origin}}: {{option}} 콜백이 {{seconds}}초를 넘겼습니다.{{output}}',
  'callback.notFlag': '{{origin}}: {{option}} 콜백은 true 또는 false를 출력해야 합니다.',
  'callback.silent': '{{origin}}: {{option}} 콜백이 아무것도 출력하지 않았습니다.',
  'builtIn.general-purpose':
    '모든 도구로 조사, 코드 수정, 명령 실행 등 여러 단계의 독립된 작업을 수행합니다.',
  'builtIn.Explore': '코드베이스에서 필요한 것을 빠르고 저렴하게 찾으며, 아무것도 바꾸지 않습니다.',
  'builtIn.Plan': '코드를 살펴보고 변경 방법을 설계하되, 직접 바꾸지는 않습니다.',
  'builtIn.research':
    '열린 질문의 조사를 계획하고, 조사 에이전트를 병렬로 실행한 뒤 출처와 함께 답을 정리합니다.',
  'builtIn.researcher':
    '좁은 질문 하나를 웹이나 파일에서 조사해 출처와 함께 보고하며, 아무것도 바꾸지 않습니다.',
  'builtIn.guide': '설명서를 바탕으로 Treeline의 창, 명령줄, 권한, 에이전트, 설정에 관한 질문에 답합니다.',
}
