export const EN = {
  'worktree.badBase': 'The repository has no branch, tag or commit called "{{ref}}".',
  'worktree.branchKept':
    'The branch {{branch}} holds other work. Rename that branch, or give the worktree another name.',
  'worktree.commandRuns': 'A background command is running in this worktree: {{commands}}. Stop it first.',

  // Refusals
  'merge.noMessage': 'The message is empty.',
  'merge.badText': 'A message or a check command takes up to 20,000 characters, and no NUL.',
  'merge.noBranch': 'The repository has no local branch called "{{branch}}".',
  'merge.bringsOthers':
    'The worktree started with commits that {{branch}} lacks, and the merge would bring them too. Name the branch to merge into.',
  'merge.intoItself': 'The worktree is on that branch itself.',
  'merge.targetInUse': 'An agent is working in {{folder}}, where that branch is checked out.',
  'merge.targetRebasing': 'A rebase of {{branch}} is under way. Finish or abort it first.',
  'merge.markers': 'Conflict markers are left in {{paths}}.',
  'merge.keptMoving': 'The target or the work changed during each of {{count}} attempts.',
  'merge.alreadyQueued': '"{{name}}" is in the merge queue already, with other choices.',
  'merge.notQueued': 'It is not in the merge queue.',
  'merge.cancelled': 'The merge was cancelled.',
  'merge.nothingToFix': 'No merge of this work has failed in a way that its agent could fix.',
  'merge.notFixed': 'The agent did not finish its fix.',
  'commit.refused': "The repository's {{hook}} hook refused the commit.",
  'check.empty': 'The check command is empty.',
  'check.failed': 'The command "{{command}}" failed with exit code {{exitCode}}.',
  'check.timedOut':
    'The command "{{command}}" was ended after {{seconds}} s (worktree.{{kind}}TimeoutSeconds).',
  'check.untrusted':
    "The project's check ({{command}}) waits for trust. Run treeline trust {{folder}}, or choose another check or none.",
  'check.unreadable': "The project's check is in {{path}}, which cannot be read.",

  // What became of the work
  'outcome.merge': 'Merged into {{target}} as {{commit}}.',
  'outcome.keep': 'Kept on the branch {{branch}}.',
  'outcome.discard': 'Discarded, and saved as {{ref}}.',
  'outcome.setAside': 'What git ignores ({{paths}}) is kept in {{folder}} until the session is deleted.',
  'told.merge': 'The user merged your work into {{target}} as {{commit}}. Your worktree goes on from there.',
  'told.keep':
    'The user kept your work on the branch {{branch}}, without merging it. It is all committed, and your worktree goes on from there.',
  'told.discard':
    'The user discarded your work. Your worktree starts afresh, without any of your earlier changes. They are saved as {{ref}}, but bring them back only if asked.',

  // Asking the agent to fix it
  'fix.conflict':
    'The user wants to merge your work, and asks you to make that possible. {{why}}\n\n{{standing}}\n\nThe merge is tried again when you end your turn.',
  'fix.unresolved':
    'The user wants to merge your work, and asks you to make that possible. {{why}} Edit those files so that they keep what both sides meant, with no markers. If a file is right as it stands, run git add on it.\n\nThe merge is tried again when you end your turn.',
  'fix.check':
    'The user wants to merge your work, but the check did not pass on the merged result. {{why}} Fix the cause, and do not weaken the check.\n\n{{standing}}\n\nThe merge is tried again when you end your turn. The output ended with:\n\n{{output}}',
  'fix.hook':
    'The user wants to merge your work. {{why}} Fix what it objects to, and leave the hook as it is.\n\nThe merge is tried again when you end your turn. The hook printed:\n\n{{output}}',
  'fix.conflicts':
    'Your work is now committed, and a merge of {{branch}} into your worktree has begun. It left conflicts in {{paths}}. Edit those files so that they keep what both sides meant, with no markers. You need not commit, and do not abort the merge.',
  'fix.upToDate': 'Your work is now committed, and your worktree has the latest changes of {{branch}}.',
  'fix.mergeYourself':
    'In your worktree, commit your work, run git merge {{branch}}, and resolve any conflicts.',
} as const

export const KO: Record<keyof typeof EN, string> = {
  'worktree.badBase': '저장소에 “{{ref}}”(이)라는 브랜치, 태그 또는 커밋이 없습니다.',
  'worktree.branchKept':
    '{{branch}} 브랜치에 다른 작업이 있습니다. 그 브랜치의 이름을 바꾸거나 워크트리에 다른 이름을 지정하세요.',
  'worktree.commandRuns': '이 워크트리에서 백그라운드 명령이 실행 중입니다: {{commands}}. 먼저 중지하세요.',

  'merge.noMessage': '메시지가 비어 있습니다.',
  'merge.badText': '메시지와 검사 명령은 20,000자까지 쓸 수 있으며 NUL 문자는 넣을 수 없습니다.',
  'merge.noBranch': '저장소에 “{{branch}}”(이)라는 로컬 브랜치가 없습니다.',
  'merge.bringsOthers':
    '워크트리가 {{branch}}에 없는 커밋에서 시작되어 병합하면 그 커밋도 함께 들어갑니다. 병합할 브랜치를 지정하세요.',
  'merge.intoItself': '워크트리가 바로 그 브랜치에 있습니다.',
  'merge.targetInUse': '그 브랜치가 체크아웃된 {{folder}} 폴더에서 에이전트가 작업 중입니다.',
  'merge.targetRebasing': '{{branch}} 브랜치를 리베이스하는 중입니다. 먼저 끝내거나 중단하세요.',
  'merge.markers': '{{paths}}에 충돌 표시가 남아 있습니다.',
  'merge.keptMoving': '{{count}}번 시도하는 동안 매번 대상 브랜치나 작업이 바뀌었습니다.',
  'merge.alreadyQueued': '“{{name}}”은(는) 이미 다른 설정으로 병합 대기열에 있습니다.',
  'merge.notQueued': '병합 대기열에 없습니다.',
  'merge.cancelled': '병합을 취소했습니다.',
  'merge.nothingToFix': '이 작업에는 에이전트가 고칠 수 있는 병합 실패가 없습니다.',
  'merge.notFixed': '에이전트가 수정을 끝내지 못했습니다.',
  'commit.refused': '저장소의 {{hook}} 훅이 커밋을 거부했습니다.',
  'check.empty': '검사 명령이 비어 있습니다.',
  'check.failed': '“{{command}}” 명령이 종료 코드 {{exitCode}}(으)로 실패했습니다.',
  'check.timedOut':
    '“{{command}}” 명령이 {{seconds}}초를 넘겨 종료되었습니다(worktree.{{kind}}TimeoutSeconds).',
  'check.untrusted':
    '프로젝트의 검사({{command}})는 폴더를 신뢰해야 실행됩니다. treeline trust {{folder}} 명령을 실행하거나, 다른 검사를 고르거나, 검사 없이 병합하세요.',
  'check.unreadable': '프로젝트의 검사가 들어 있는 {{path}} 파일을 읽을 수 없습니다.',

  'outcome.merge': '{{target}} 브랜치에 병합했습니다({{commit}}).',
  'outcome.keep': '{{branch}} 브랜치에 보관했습니다.',
  'outcome.discard': '작업을 버리고 {{ref}}에 저장했습니다.',
  'outcome.setAside': 'git이 무시하는 항목({{paths}})은 세션을 삭제할 때까지 {{folder}}에 보관됩니다.',
  'told.merge':
    '사용자가 작업을 {{target}} 브랜치에 병합했습니다({{commit}}). 워크트리는 그 지점에서 이어집니다.',
  'told.keep':
    '사용자가 작업을 병합하지 않고 {{branch}} 브랜치에 보관했습니다. 모두 커밋되었으며 워크트리는 그 지점에서 이어집니다.',
  'told.discard':
    '사용자가 작업을 버렸습니다. 워크트리는 이전 변경 없이 새로 시작합니다. 변경은 {{ref}}에 저장되어 있지만 요청받았을 때만 되살리세요.',

  'fix.conflict':
    '사용자가 작업을 병합할 수 있게 해 달라고 요청했습니다. {{why}}\n\n{{standing}}\n\n턴을 마치면 병합을 다시 시도합니다.',
  'fix.unresolved':
    '사용자가 작업을 병합할 수 있게 해 달라고 요청했습니다. {{why}} 양쪽의 의도가 모두 남고 충돌 표시는 없도록 그 파일을 고치세요. 지금 그대로가 맞는 파일에는 git add를 실행하세요.\n\n턴을 마치면 병합을 다시 시도합니다.',
  'fix.check':
    '사용자가 작업을 병합하려 했지만 병합 결과가 검사를 통과하지 못했습니다: {{why}} 검사를 약화하지 말고 원인을 고치세요.\n\n{{standing}}\n\n턴을 마치면 병합을 다시 시도합니다. 출력의 끝부분:\n\n{{output}}',
  'fix.hook':
    '사용자가 작업을 병합하려 했습니다. {{why}} 훅은 그대로 두고 지적된 문제를 고치세요.\n\n턴을 마치면 병합을 다시 시도합니다. 훅의 출력:\n\n{{output}}',
  'fix.conflicts':
    '작업을 커밋하고 {{branch}} 브랜치를 워크트리에 병합하기 시작했습니다. {{paths}}에 충돌이 남았습니다. 양쪽의 의도가 모두 남고 충돌 표시는 없도록 그 파일을 고치세요. 커밋할 필요는 없으며 병합을 중단하지 마세요.',
  'fix.upToDate': '작업을 커밋했으며 워크트리에 {{branch}} 브랜치의 최신 변경이 들어 있습니다.',
  'fix.mergeYourself':
    '워크트리에서 작업을 커밋하고 git merge {{branch}} 명령을 실행한 뒤 충돌을 해결하세요.',
}
