export const EN = {
  // The agent's process
  'acp.exited': '{{agent}} exited with code {{exitCode}}.',
  'acp.hung': '{{agent}} stopped answering, and was ended.',
  'acp.flooded': '{{agent}} sent far more than any session needs, and was ended.',
  'acp.closed': '{{agent}} was closed.',
  'acp.stderr': 'The end of its output:\n{{output}}',
  'acp.error': '{{agent}} reported an error: {{message}}',
  'acp.otherVersion':
    '{{agent}} speaks version {{version}} of the Agent Client Protocol, and Treeline speaks version 1.',
  'acp.signIn':
    '{{agent}} is not signed in. Sign in from a terminal, and then send a message. The command is: {{command}}',
  'acp.signInSomehow':
    '{{agent}} is not signed in. Sign in to it in a terminal, and then send a message. It says: {{hint}}',
  'acp.unreadRules': '{{agent}} was not started, since its permission rules could not be read.\n{{output}}',
  'acp.serverRefused': 'The server of {{agent}} answered with status {{status}}.',

  // Its session
  'acp.noMode': '{{agent}} has no mode that keeps to {{mode}}. Choose another mode, and send a message.',
  'acp.noModel': '{{agent}} has no model called "{{model}}".',
  'acp.noEffort': '{{agent}} has no effort {{effort}} for this model.',
  'acp.noImages': '{{agent}} takes no images, so it got only the text.',
  'acp.cannotResume':
    '{{agent}} could not resume this conversation. Send a message to go on from its transcript.',
  'acp.cannotFork': '{{agent}} could not fork this conversation.',
  'acp.retold': '{{agent}} could not resume this conversation, so it starts a new one from the transcript.',
  'acp.budgetUnheld':
    '{{agent}} reported no cost for its turn, so the budget that this session was given cannot hold. Its work so far is kept. Start a session without one.',
  'acp.unanswered':
    '{{agent}} had not answered your last message when Treeline restarted. If it does not act on it now, send it again.',
  'acp.lostInRestart': "Interrupted when the agent's process ended.",
  'acp.goOn':
    'Treeline restarted while you were working, which ended your open calls, subagents and background commands. Check what they did before you repeat any, and go on with your task.',

  // How a turn ends
  'acp.cancelled': 'The turn was cancelled.',
  'acp.max_tokens': 'The reply reached its limit of tokens.',
  'acp.max_turn_requests': 'The turn reached its limit of requests.',
  'acp.refusal': 'The model refused to go on.',
  'acp.stopped': 'The agent stopped: {{stopReason}}.',
  'acp.turnEnded': 'The turn ended before this call did.',

  // Prompts
  'acp.asks': '{{agent}} asks before it does this.',
  'acp.details': 'It asks for: {{details}}',
  'acp.allowMeans': 'Allowing it answers "{{option}}".',
  'acp.refused': '{{agent}} refused it: {{reason}}',
  'acp.refusedByRule':
    "One of {{agent}}'s own permission rules denies it. A retry is refused too while that rule holds.",
  'acp.sandboxed': "{{agent}}'s sandbox stopped it, perhaps after part of its work: {{reason}}",
  'acp.onlyAlways': '{{agent}} offers no way to allow this only once.',
  'acp.withdrawn': 'The agent withdrew its request.',
  'acp.allowed': 'Allowed.',
  'acp.callRefused': 'The user refused {{call}}, and said: {{note}}',
  'acp.goOnWithout':
    'Permission for {{call}} was denied. Do not try for the same effect another way, and go on with what else you can do.',
  'acp.callAllowed': "The user allowed a subagent's call, and said: {{note}}",
  'acp.notAnswered': 'The user chose not to answer, and said: {{note}}',
  'acp.planApproved': 'The user approved the plan, and said: {{note}}',
  'acp.planRefused': 'The user did not approve the plan, and said: {{note}}',
} as const

export const KO = {
  'acp.exited': '{{agent}}이(가) 종료 코드 {{exitCode}}(으)로 끝났습니다.',
  'acp.hung': '{{agent}}이(가) 응답하지 않아 종료했습니다.',
  'acp.flooded': '{{agent}}이(가) 지나치게 많은 데이터를 보내 종료했습니다.',
  'acp.closed': '{{agent}}을(를) 닫았습니다.',
  'acp.stderr': '마지막 출력:\n{{output}}',
  'acp.error': '{{agent}}이(가) 오류를 보고했습니다: {{message}}',
  'acp.otherVersion':
    '{{agent}}은(는) Agent Client Protocol 버전 {{version}}을(를) 쓰지만 Treeline은 버전 1을 씁니다.',
  'acp.signIn':
    '{{agent}}에 로그인되어 있지 않습니다. 터미널에서 로그인한 뒤 메시지를 보내세요. 로그인 명령: {{command}}',
  'acp.signInSomehow':
    '{{agent}}에 로그인되어 있지 않습니다. 터미널에서 로그인한 뒤 메시지를 보내세요. 에이전트의 안내: {{hint}}',
  'acp.unreadRules': '권한 규칙을 읽을 수 없어 {{agent}}을(를) 시작하지 않았습니다.\n{{output}}',
  'acp.serverRefused': '{{agent}}의 서버가 상태 코드 {{status}}(으)로 응답했습니다.',

  'acp.noMode':
    '{{agent}}에는 {{mode}} 모드를 지킬 수 있는 모드가 없습니다. 다른 모드를 고른 뒤 메시지를 보내세요.',
  'acp.noModel': '{{agent}}에는 "{{model}}" 모델이 없습니다.',
  'acp.noEffort': '{{agent}}의 이 모델에는 {{effort}} 노력 수준이 없습니다.',
  'acp.noImages': '{{agent}}은(는) 이미지를 받지 않아 텍스트만 보냈습니다.',
  'acp.cannotResume':
    '{{agent}}이(가) 이 대화를 재개하지 못했습니다. 메시지를 보내면 대화 기록에서 이어 갑니다.',
  'acp.cannotFork': '{{agent}}이(가) 이 대화를 포크하지 못했습니다.',
  'acp.retold': '{{agent}}이(가) 이 대화를 재개하지 못해 대화 기록으로 새 대화를 시작합니다.',
  'acp.budgetUnheld':
    '{{agent}}이(가) 턴의 비용을 보고하지 않아 이 세션에 지정한 예산을 지킬 수 없습니다. 지금까지의 작업은 남아 있습니다. 예산 없이 세션을 시작하세요.',
  'acp.unanswered':
    'Treeline이 다시 시작될 때 {{agent}}은(는) 마지막 메시지에 아직 답하지 않았습니다. 지금도 반영하지 않으면 다시 보내세요.',
  'acp.lostInRestart': '에이전트의 프로세스가 끝나 중단되었습니다.',
  'acp.goOn':
    '작업 중에 Treeline이 다시 시작되어 진행 중이던 호출, 서브에이전트, 백그라운드 명령이 끝났습니다. 되풀이하기 전에 어디까지 했는지 확인하고 작업을 이어 가세요.',

  'acp.cancelled': '턴이 취소되었습니다.',
  'acp.max_tokens': '응답이 토큰 한도에 도달했습니다.',
  'acp.max_turn_requests': '턴이 요청 횟수 한도에 도달했습니다.',
  'acp.refusal': '모델이 계속하기를 거부했습니다.',
  'acp.stopped': '에이전트가 멈췄습니다: {{stopReason}}.',
  'acp.turnEnded': '이 호출이 끝나기 전에 턴이 끝났습니다.',

  'acp.asks': '{{agent}}이(가) 실행하기 전에 허락을 구합니다.',
  'acp.details': '요청 내용: {{details}}',
  'acp.allowMeans': '허용하면 "{{option}}"(으)로 답합니다.',
  'acp.refused': '{{agent}}이(가) 거부했습니다: {{reason}}',
  'acp.refusedByRule':
    '{{agent}}의 자체 권한 규칙이 거부했습니다. 그 규칙이 적용되는 동안에는 다시 시도해도 거부됩니다.',
  'acp.sandboxed': '{{agent}}의 샌드박스가 막았습니다. 일부는 실행되었을 수 있습니다: {{reason}}',
  'acp.onlyAlways': '{{agent}}에는 이것을 한 번만 허용하는 방법이 없습니다.',
  'acp.withdrawn': '에이전트가 요청을 철회했습니다.',
  'acp.allowed': '허용했습니다.',
  'acp.callRefused': '사용자가 {{call}}을(를) 거부하며 이렇게 말했습니다: {{note}}',
  'acp.goOnWithout':
    '{{call}}에 대한 권한이 거부되었습니다. 같은 결과를 다른 방법으로 얻으려 하지 말고, 할 수 있는 나머지 일을 이어 가세요.',
  'acp.callAllowed': '사용자가 서브에이전트의 호출을 허용하며 이렇게 말했습니다: {{note}}',
  'acp.notAnswered': '사용자가 답하지 않고 이렇게 말했습니다: {{note}}',
  'acp.planApproved': '사용자가 계획을 승인하며 이렇게 말했습니다: {{note}}',
  'acp.planRefused': '사용자가 계획을 승인하지 않고 이렇게 말했습니다: {{note}}',
}
