export const EN = {
  'pull.open': 'open',
  'pull.draft': 'draft',
  'pull.merged': 'merged',
  'pull.closed': 'closed',
  'pull.checks.passing': 'checks pass',
  'pull.checks.pending': 'checks running',
  'pull.checks.failing': 'checks fail',
  'pull.review.approved': 'approved',
  'pull.review.changes-requested': 'changes requested',
  'pull.review.required': 'review needed',
  'pull.badTitle': 'A title is one line of 1 to {{limit}} characters.',
  'pull.longBody': 'A description takes up to {{limit}} characters.',
  'pull.badBase': 'The base is the name of a branch, such as main.',
  'pull.noRemote': 'This repository has no remote to push to. Add one with git remote add origin URL.',
  'pull.whichRemote':
    'None of the remotes is called origin. Choose one with git config remote.pushDefault NAME.',
  'pull.noBranch': 'The work is on no branch, so there is none to push.',
  'pull.onBase': 'The work is on {{branch}} itself. A pull request needs a branch of its own.',
  'pull.nothing': '{{branch}} has nothing that {{base}} lacks.',
  'pull.changed':
    'The work or its destination has changed since it was shown, so nothing was pushed. Look at it again.',
  'pull.includedFiles':
    'Nothing was pushed, since a commit holds {{paths}}, which .worktreeinclude copied. Have the agent take that out of its commits.',
  'pull.behind':
    '{{remote}} has commits on {{branch}} that this branch lacks, and Treeline never forces a push. Have the agent pull them first.',
  'pull.notPushed': '{{branch}} could not be pushed to {{remote}}.\n{{cause}}',
  'pull.notOpened': '{{branch}} was pushed to {{remote}}, but no pull request was opened. {{cause}}',
  'pull.notEdited':
    '{{branch}} was pushed to {{remote}}, but its pull request could not be changed. {{cause}}',
  'pull.unconfirmed':
    '{{branch}} was pushed to {{remote}}, but its pull request could not be looked up. {{cause}}',
  'pull.none': 'This agent has no pull request.',
  'gh.missing': "GitHub's command line, gh, is not installed. Get it from cli.github.com.",
  'gh.noLogin': 'gh is not logged in. Run gh auth login.',
  'gh.failed': 'gh says: {{output}}',
  'gh.timedOut': 'gh gave no answer in {{seconds}} s.',
  'gh.unreadable': "gh's answer could not be understood.",
} as const

export const KO: Record<keyof typeof EN, string> = {
  'pull.open': '열림',
  'pull.draft': '초안',
  'pull.merged': '병합됨',
  'pull.closed': '닫힘',
  'pull.checks.passing': '검사 통과',
  'pull.checks.pending': '검사 중',
  'pull.checks.failing': '검사 실패',
  'pull.review.approved': '승인됨',
  'pull.review.changes-requested': '변경 요청됨',
  'pull.review.required': '리뷰 필요',
  'pull.badTitle': '제목은 1~{{limit}}자의 한 줄이어야 합니다.',
  'pull.longBody': '설명은 {{limit}}자까지 쓸 수 있습니다.',
  'pull.badBase': '대상은 main 같은 브랜치 이름이어야 합니다.',
  'pull.noRemote': '이 저장소에는 푸시할 원격 저장소가 없습니다. git remote add origin URL로 추가하세요.',
  'pull.whichRemote':
    'origin이라는 원격 저장소가 없습니다. git config remote.pushDefault NAME으로 하나를 고르세요.',
  'pull.noBranch': '작업이 어느 브랜치에도 있지 않아 푸시할 수 없습니다.',
  'pull.onBase': '작업이 {{branch}} 브랜치에 바로 있습니다. 풀 리퀘스트에는 별도의 브랜치가 필요합니다.',
  'pull.nothing': '{{branch}}에는 {{base}}에 없는 내용이 없습니다.',
  'pull.changed': '표시된 뒤에 작업이나 보낼 곳이 바뀌어 아무것도 푸시하지 않았습니다. 다시 확인하세요.',
  'pull.includedFiles':
    '.worktreeinclude로 복사한 파일({{paths}})이 커밋에 들어 있어 푸시하지 않았습니다. 에이전트에게 커밋에서 빼도록 하세요.',
  'pull.behind':
    '{{remote}}의 {{branch}}에 이 브랜치에 없는 커밋이 있으며, Treeline은 강제로 푸시하지 않습니다. 에이전트에게 먼저 가져오도록 하세요.',
  'pull.notPushed': '{{branch}} 브랜치를 {{remote}}에 푸시하지 못했습니다.\n{{cause}}',
  'pull.notOpened': '{{branch}} 브랜치를 {{remote}}에 푸시했지만 풀 리퀘스트는 열지 못했습니다. {{cause}}',
  'pull.notEdited':
    '{{branch}} 브랜치를 {{remote}}에 푸시했지만 풀 리퀘스트를 수정하지 못했습니다. {{cause}}',
  'pull.unconfirmed':
    '{{branch}} 브랜치를 {{remote}}에 푸시했지만 풀 리퀘스트를 조회하지 못했습니다. {{cause}}',
  'pull.none': '이 에이전트에는 풀 리퀘스트가 없습니다.',
  'gh.missing': 'GitHub 명령줄 도구 gh가 설치되어 있지 않습니다. cli.github.com에서 받으세요.',
  'gh.noLogin': 'gh에 로그인되어 있지 않습니다. gh auth login을 실행하세요.',
  'gh.failed': 'gh의 응답: {{output}}',
  'gh.timedOut': 'gh가 {{seconds}}초 동안 응답하지 않았습니다.',
  'gh.unreadable': 'gh의 응답을 이해할 수 없습니다.',
}
