export const faults = {
  'The API rejected the key': 'API가 키를 거부했습니다',
  'The key may not make this request': '이 키로는 요청할 권한이 없습니다',
  'The account has a billing problem': '계정에 결제 문제가 있습니다',
  'The account has reached its spend limit': '계정이 지출 한도에 도달했습니다',
  'The API’s address does not answer': 'API 주소가 응답하지 않습니다',
  'The model’s replies keep breaking off': '모델의 응답이 계속 끊깁니다',
  'Save a key for that address in the window, or send the session a message from a shell that has one.':
    '창에서 해당 주소의 키를 저장하거나, 그 키가 설정된 셸에서 세션에 메시지를 보내세요.',
  'Save a valid key in the window, or send the session a message with ANTHROPIC_API_KEY set to one.':
    '창에서 유효한 키를 저장하거나, ANTHROPIC_API_KEY에 유효한 키를 설정하고 세션에 메시지를 보내세요.',
  'Give the key access, save another key or choose another model, then resume.':
    '키에 권한을 부여하거나 다른 키 또는 모델을 선택한 뒤 재개하세요.',
  'Add credit or mend the payment details in the Claude Console, then resume.':
    'Claude Console에서 크레딧을 추가하거나 결제 정보를 수정한 뒤 재개하세요.',
  'Raise the limit in the Claude Console or wait until it resets, then resume.':
    'Claude Console에서 한도를 높이거나 한도가 초기화된 뒤 재개하세요.',
  'The key needs a workspace': '키에 워크스페이스가 필요합니다',
  'The account may not make requests': '이 계정으로는 요청할 수 없습니다',
  'The API cannot be reached': 'API에 연결할 수 없습니다',
  'Give the workspace in the window, or resume from a shell whose ANTHROPIC_CUSTOM_HEADERS has anthropic-workspace-id.':
    '창에서 워크스페이스를 입력하거나, ANTHROPIC_CUSTOM_HEADERS에 anthropic-workspace-id가 설정된 셸에서 재개하세요.',
  'An admin of the organisation has to mend this. Then resume, or save another key.':
    '조직 관리자가 해결해야 합니다. 해결된 뒤 재개하거나 다른 키를 저장하세요.',
  'Treeline keeps trying. Check the connection, ANTHROPIC_BASE_URL, HTTPS_PROXY and NODE_EXTRA_CA_CERTS.':
    'Treeline이 계속 시도합니다. 연결, ANTHROPIC_BASE_URL, HTTPS_PROXY, NODE_EXTRA_CA_CERTS를 확인하세요.',
  'Treeline keeps trying, and goes on by itself. Check the connection and any proxy.':
    'Treeline이 계속 시도하며, 연결되면 자동으로 이어집니다. 연결과 프록시를 확인하세요.',
  'The API keeps answering with an error': 'API가 계속 오류로 응답합니다',
  'Treeline keeps trying, and goes on by itself. Check any gateway, or choose another model.':
    'Treeline이 계속 시도하며, 복구되면 자동으로 이어집니다. 게이트웨이를 확인하거나 다른 모델을 선택하세요.',
  'Try now': '지금 시도',
  'Give the workspace': '워크스페이스 입력',
  'Workspace ID': '워크스페이스 ID',
  'Leave empty to keep the present key': '현재 키를 유지하려면 비워 두세요',
  'This key needs a workspace. Its ID is in the Claude Console, under Settings, Workspaces.':
    '이 키에는 워크스페이스가 필요합니다. ID는 Claude Console의 Settings, Workspaces에서 확인할 수 있습니다.',
  'The key could not be checked, so it was not saved.': '키를 확인할 수 없어 저장하지 않았습니다.',
  'Save without checking': '확인 없이 저장',
  'Each try is billed. Check the connection and any proxy, then resume.':
    '시도할 때마다 요금이 청구됩니다. 연결과 프록시를 확인한 뒤 재개하세요.',
  'The data folder’s disk is full or failing. Free some space to go on':
    '데이터 폴더의 디스크가 가득 찼거나 오류가 있습니다. 계속하려면 공간을 확보하세요',
  'Treeline’s settings.json has a fault. Correct it to go on':
    'Treeline의 settings.json에 오류가 있습니다. 계속하려면 파일을 고치세요',
  'The database is damaged. Shut Treeline down and restore a backup':
    '데이터베이스가 손상되었습니다. Treeline을 종료하고 백업을 복원하세요',
  'Resume paused sessions': '일시 중지된 세션 재개',
  'Use another key': '다른 키 사용',
}
