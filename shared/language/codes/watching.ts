export const EN = {
  'activity.in-terminal': 'Waits for you in its terminal',
  'waiting.permission': 'Claude Code asks for permission. Answer it in its terminal.',
  'waiting.question': 'Claude Code has a question. Answer it in its terminal.',
  'waiting.dialog': 'Claude Code shows a dialog. Answer it in its terminal.',
  'waiting.other': 'Claude Code is waiting ({{waitingFor}}). Answer it in its terminal.',
  'waiting.answerThere': 'This can be answered only in the terminal where Claude Code runs.',
  'watch.noResumeCommand': 'Only a watched session of Claude Code has a resume command.',
  'worktree.inTerminal': 'Claude Code is running in this worktree (process {{pid}}). Exit it first.',
  'merge.inTerminal':
    'Claude Code is at work in {{folder}}, where the merge would change files. Wait for its turn to end.',
  'worktree.notOurs': 'Treeline did not make this worktree, so it can only merge its work.',
} as const

export const KO: Record<keyof typeof EN, string> = {
  'activity.in-terminal': '터미널에서 응답을 기다리는 중',
  'waiting.permission': 'Claude Code가 권한을 요청합니다. 해당 터미널에서 응답하세요.',
  'waiting.question': 'Claude Code가 질문했습니다. 해당 터미널에서 응답하세요.',
  'waiting.dialog': 'Claude Code에 대화 상자가 열려 있습니다. 해당 터미널에서 응답하세요.',
  'waiting.other': 'Claude Code가 기다리고 있습니다({{waitingFor}}). 해당 터미널에서 응답하세요.',
  'waiting.answerThere': 'Claude Code가 실행 중인 터미널에서만 응답할 수 있습니다.',
  'watch.noResumeCommand': '관찰 중인 Claude Code 세션에만 재개 명령이 있습니다.',
  'worktree.inTerminal': '이 워크트리에서 Claude Code가 실행 중입니다(프로세스 {{pid}}). 먼저 종료하세요.',
  'merge.inTerminal':
    '병합으로 파일이 바뀔 {{folder}}에서 Claude Code가 작업 중입니다. 턴이 끝날 때까지 기다리세요.',
  'worktree.notOurs': 'Treeline이 만든 워크트리가 아니므로 작업을 병합하는 것만 가능합니다.',
}
