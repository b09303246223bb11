export const EN = {
  // Making a worktree
  'worktree.badName': 'A worktree\'s name takes up to 64 letters, digits, "_", "." and "-", not "{{name}}".',
  'worktree.badBranchName':
    'A worktree\'s name also names its branch, so it cannot hold ".." or end in "." or ".lock", as "{{name}}" does.',
  'worktree.noRepository': 'A worktree needs a git repository, and {{folder}} is not in one.',
  'worktree.badRepository': 'A worktree needs a git repository, and {{folder}} is not in one ({{cause}}).',
  'worktree.occupied':
    '{{path}} holds files, and is not a whole worktree of this repository. Move it away first.',
  'worktree.nameTaken':
    'The session "{{title}}" now has the worktree {{name}}. Merge or discard its work first.',
  'worktree.placeTaken': '{{path}} is now another worktree. Move or remove it first.',
  'worktree.branchGone':
    'The work was kept on the branch {{branch}}, which is gone. Make that branch again to go on.',
  'worktree.notCreated': 'The worktree could not be made. {{cause}}',
  'setup.hookFailed': "The repository's post-checkout hook failed:\n{{output}}",
  'setup.submoduleMissing':
    'The submodule {{folder}} is not checked out (git submodule update --init would fetch it), since the main checkout has no copy of it.',
  'setup.submoduleFailed':
    'The submodule {{folder}} is not checked out (git submodule update --init would fetch it):\n{{cause}}',
  'setup.timedOut':
    "The worktree's set-up was ended after {{seconds}} s (worktree.setupTimeoutSeconds) ({{command}}).\n{{output}}",
  'setup.failed': "The worktree's set-up failed with exit code {{exitCode}} ({{command}}).\n{{output}}",

  // Merging, keeping and discarding its work
  'worktree.none': 'This agent does not work in a worktree.',
  'worktree.unchanged': 'Nothing was changed. {{cause}}',
  'worktree.changedMeanwhile':
    'The work is in {{ref}}. The worktree has changed since, and was left with its newer work.',
  'worktree.nothingToCompare': 'This agent has no checkout to compare.',
  'worktree.inUse': 'An agent is working in this worktree. Wait for it, or stop it.',
  'worktree.gone': 'The worktree {{path}} is gone.',
  'worktree.incomplete': 'The worktree {{path}} is gone, or is not a whole checkout.',
  'worktree.locked': 'The worktree is locked. Release it with git worktree unlock.',
  'worktree.leftBranch':
    'The worktree has left {{branch}}, which has commits of its own. Switch back to it, or keep the branch.',
  'worktree.conflicted': 'The worktree has unresolved conflicts in {{paths}}.',
  'worktree.rebasing': 'The worktree is in the middle of a rebase. Have it finished or aborted first.',
  'worktree.nestedRepository': '{{path}} is a repository of its own, whose work a commit here cannot hold.',
  'submodule.notCheckedOut':
    'The submodule {{path}} is not checked out, so no commit can hold the files in its folder. Move them out first.',
  'submodule.unpushed':
    'The submodule {{path}} has work that is nowhere else. Commit and push it there first.',
  'merge.includedFiles':
    'The agent committed {{paths}}, which .worktreeinclude copied. Have it taken out of those commits first.',
  'merge.detached': 'The main checkout is on no branch. Name the branch to merge into.',
  'merge.otherBranch': 'The merge would go into {{branch}}, not {{wanted}}.',
  'merge.leftBranch': 'The main checkout has left {{branch}}.',
  'merge.unrelated': 'The work has no commit in common with {{branch}}.',
  'merge.conflict': 'The work conflicts with {{branch}} in {{paths}}.',
  'merge.dirty':
    'The main checkout has uncommitted changes on {{branch}}, in {{paths}}. Commit or stash them first.',
  'merge.overwrites': 'The merge would overwrite what the main checkout has in {{paths}}.',

  // Git itself
  'git.unreadable': 'Git cannot read {{folder}}: {{cause}}',
  'git.ended': 'git {{command}} ended with {{ending}}.',
  'git.tooMuchOutput': 'Git printed more than 64 MB.',
  'git.stopped': 'Git was stopped.',
  'git.timedOut': "Git was stopped after {{seconds}} s (gitTimeoutSeconds in Treeline's settings).",
  'git.shuttingDown': 'Treeline is shutting down.',
  'git.raced': 'Something else changed the repository meanwhile.',
  'git.unsettled': 'Treeline could not tidy up, and will try again: {{cause}}',
  'git.earlierUnsettled': 'An earlier git operation on this worktree could not be settled: {{cause}}',
  'worktree.noCommit': 'A worktree needs a commit to start from, and the repository has none yet.',
} as const

export const KO: Record<keyof typeof EN, string> = {
  'worktree.badName':
    '워크트리 이름에는 문자, 숫자, “_”, “.”, “-”를 64자까지 쓸 수 있습니다. “{{name}}”은(는) 쓸 수 없습니다.',
  'worktree.badBranchName':
    '워크트리 이름은 브랜치 이름으로도 쓰이므로 “{{name}}”처럼 “..”을 넣거나 “.” 또는 “.lock”으로 끝낼 수 없습니다.',
  'worktree.noRepository':
    '워크트리를 만들려면 git 저장소가 필요한데, {{folder}} 폴더는 저장소에 속해 있지 않습니다.',
  'worktree.badRepository':
    '워크트리를 만들려면 git 저장소가 필요한데, {{folder}} 폴더는 저장소에 속해 있지 않습니다({{cause}}).',
  'worktree.occupied':
    '{{path}} 폴더에 파일이 있지만 이 저장소의 온전한 워크트리가 아닙니다. 먼저 다른 곳으로 옮기세요.',
  'worktree.nameTaken':
    '지금 {{name}} 워크트리는 “{{title}}” 세션이 쓰고 있습니다. 먼저 그 작업을 병합하거나 버리세요.',
  'worktree.placeTaken': '지금 {{path}} 폴더는 다른 워크트리입니다. 먼저 옮기거나 삭제하세요.',
  'worktree.branchGone':
    '작업을 유지해 둔 {{branch}} 브랜치가 없습니다. 계속하려면 그 브랜치를 다시 만드세요.',
  'worktree.notCreated': '워크트리를 만들지 못했습니다. {{cause}}',
  'setup.hookFailed': '저장소의 post-checkout 훅이 실패했습니다:\n{{output}}',
  'setup.submoduleMissing':
    '기본 체크아웃에 사본이 없어 서브모듈 {{folder}}을(를) 체크아웃하지 못했습니다(git submodule update --init으로 받을 수 있습니다).',
  'setup.submoduleFailed':
    '서브모듈 {{folder}}을(를) 체크아웃하지 못했습니다(git submodule update --init으로 받을 수 있습니다):\n{{cause}}',
  'setup.timedOut':
    '워크트리 준비 명령({{command}})이 {{seconds}}초를 넘겨 종료되었습니다(worktree.setupTimeoutSeconds).\n{{output}}',
  'setup.failed': '워크트리 준비 명령({{command}})이 종료 코드 {{exitCode}}(으)로 실패했습니다.\n{{output}}',

  'worktree.none': '워크트리에서 작업하는 에이전트가 아닙니다.',
  'worktree.unchanged': '아무것도 바꾸지 않았습니다. {{cause}}',
  'worktree.changedMeanwhile':
    '작업은 {{ref}}에 있습니다. 그 뒤 워크트리가 바뀌어, 새 작업과 함께 그대로 두었습니다.',
  'worktree.nothingToCompare': '이 에이전트에는 비교할 체크아웃이 없습니다.',
  'worktree.inUse': '에이전트가 이 워크트리에서 작업 중입니다. 끝나기를 기다리거나 중지하세요.',
  'worktree.gone': '{{path}} 워크트리가 없습니다.',
  'worktree.incomplete': '{{path}} 워크트리가 없거나 온전한 체크아웃이 아닙니다.',
  'worktree.locked': '워크트리가 잠겨 있습니다. git worktree unlock으로 잠금을 푸세요.',
  'worktree.leftBranch':
    '워크트리가 {{branch}} 브랜치를 벗어났는데, 그 브랜치에만 있는 커밋이 있습니다. 그 브랜치로 돌아가거나 브랜치를 유지하세요.',
  'worktree.conflicted': '워크트리의 {{paths}}에 해결되지 않은 충돌이 있습니다.',
  'worktree.rebasing': '워크트리에서 리베이스가 진행 중입니다. 먼저 끝내거나 중단하게 하세요.',
  'worktree.nestedRepository': '{{path}} 폴더는 별도의 저장소여서 그 작업을 이곳의 커밋에 담을 수 없습니다.',
  'submodule.notCheckedOut':
    '서브모듈 {{path}}이(가) 체크아웃되지 않아 그 폴더의 파일을 커밋에 담을 수 없습니다. 먼저 파일을 밖으로 옮기세요.',
  'submodule.unpushed':
    '서브모듈 {{path}}에 다른 곳에는 없는 작업이 있습니다. 먼저 그곳에서 커밋하고 푸시하세요.',
  'merge.includedFiles':
    '.worktreeinclude로 복사한 파일({{paths}})을 에이전트가 커밋했습니다. 먼저 그 커밋에서 빼게 하세요.',
  'merge.detached': '기본 체크아웃이 어느 브랜치에도 있지 않습니다. 병합할 브랜치를 지정하세요.',
  'merge.otherBranch': '{{wanted}} 브랜치가 아니라 {{branch}} 브랜치에 병합하게 됩니다.',
  'merge.leftBranch': '기본 체크아웃이 {{branch}} 브랜치를 벗어났습니다.',
  'merge.unrelated': '이 작업에는 {{branch}} 브랜치와 공통된 커밋이 없습니다.',
  'merge.conflict': '{{paths}}에서 {{branch}} 브랜치와 충돌합니다.',
  'merge.dirty':
    '기본 체크아웃의 {{branch}} 브랜치에 커밋하지 않은 변경이 있습니다({{paths}}). 먼저 커밋하거나 스태시하세요.',
  'merge.overwrites': '병합하면 기본 체크아웃의 {{paths}} 내용을 덮어쓰게 됩니다.',

  'git.unreadable': 'git이 {{folder}} 폴더를 읽을 수 없습니다: {{cause}}',
  'git.ended': 'git {{command}} 명령이 종료되었습니다({{ending}}).',
  'git.tooMuchOutput': 'git의 출력이 64MB를 넘었습니다.',
  'git.stopped': 'git을 중지했습니다.',
  'git.timedOut': '{{seconds}}초가 지나 git을 중지했습니다(Treeline 설정의 gitTimeoutSeconds).',
  'git.shuttingDown': 'Treeline이 종료되는 중입니다.',
  'git.raced': '그사이 다른 프로그램이 저장소를 바꿨습니다.',
  'git.unsettled': 'Treeline이 뒷정리를 하지 못했으며 다시 시도합니다: {{cause}}',
  'git.earlierUnsettled': '이 워크트리의 이전 git 작업을 마무리하지 못했습니다: {{cause}}',
  'worktree.noCommit': '워크트리를 만들려면 시작할 커밋이 필요한데, 저장소에 아직 커밋이 없습니다.',
}
