export const worktrees = {
  'Git is at work on this worktree…': 'Git이 이 워크트리에서 작업하는 중…',
  'Staged versions and commits that were not in the worktree’s files are saved as git refs:':
    '워크트리의 파일에 없던 스테이징된 버전과 커밋은 git ref로 저장되었습니다:',
  'Time limit for git (seconds)': 'Git 제한 시간(초)',
  'For making, merging or removing one worktree.':
    '워크트리 하나를 만들거나 병합하거나 제거하는 데 적용됩니다.',
}
