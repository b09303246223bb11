export const terminals = {
  'Connect Claude Code…': 'Claude Code 연결…',
  'Disconnect Claude Code…': 'Claude Code 연결 해제…',
  'Connect Claude Code': 'Claude Code 연결',
  'Disconnect Claude Code': 'Claude Code 연결 해제',
  'Sessions in terminals': '터미널의 세션',
  'Add the hook': '훅 추가',
  'Remove the hook': '훅 제거',
  'Prompts will be asked in the terminal only. Watching stays as it is.':
    '앞으로는 터미널에서만 묻습니다. 관찰 설정은 그대로입니다.',
  'This turns watching on, and adds a hook that brings the prompts of your terminal sessions to the inbox. When Treeline is not running, the hook does nothing.':
    '관찰을 켜고, 터미널 세션의 요청을 ‘받은 요청’으로 가져오는 훅을 추가합니다. Treeline이 실행 중이 아니면 훅은 아무것도 하지 않습니다.',
  'Once connected, you can answer their prompts from the inbox.':
    '연결하면 그 세션의 요청에도 여기서 답할 수 있습니다.',
  'Answer in the terminal': '터미널에서 답하기',
  'The terminal does not show this yet. It goes back there in {{time}}.':
    '터미널에는 아직 보이지 않습니다. {{time}} 뒤에 터미널로 돌아갑니다.',
  'Say why, or what to do instead. Enter denies': '이유나 대신 할 일을 적으세요. Enter를 누르면 거부합니다',
}
