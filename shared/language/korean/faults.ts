export const faults = {
  'Try now': '지금 시도',
  'Give the workspace': '워크스페이스 입력',
  'Workspace ID': '워크스페이스 ID',
  'Leave empty to keep the present key': '현재 키를 유지하려면 비워 두세요',
  'This key needs a workspace. Its ID is in the Claude Console, under Settings, Workspaces.':
    '이 키에는 워크스페이스가 필요합니다. ID는 Claude Console의 Settings, Workspaces에서 확인할 수 있습니다.',
  'The key could not be checked, so it was not saved.': '키를 확인할 수 없어 저장하지 않았습니다.',
  'Save without checking': '확인 없이 저장',
  'Resume paused sessions': '일시 중지된 세션 재개',
  'Use another key': '다른 키 사용',
}
