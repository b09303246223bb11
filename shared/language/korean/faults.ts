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
  'Check the connection and ANTHROPIC_BASE_URL, then resume.':
    '연결과 ANTHROPIC_BASE_URL을 확인한 뒤 재개하세요.',
  'Each try is billed. Check the connection and any proxy, then resume.':
    '시도할 때마다 요금이 청구됩니다. 연결과 프록시를 확인한 뒤 재개하세요.',
  'The data folder’s disk is full or failing. Free some space to go on':
    '데이터 폴더의 디스크가 가득 찼거나 오류가 있습니다. 계속하려면 공간을 확보하세요',
  'The database is damaged. Shut Treeline down and restore a backup':
    '데이터베이스가 손상되었습니다. Treeline을 종료하고 백업을 복원하세요',
  'Resume paused sessions': '일시 중지된 세션 재개',
  'Use another key': '다른 키 사용',
}
