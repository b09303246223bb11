export const commands = {
  'Background commands': '백그라운드 명령',
  '{{count}} background commands have ended': '종료된 백그라운드 명령 {{count}}개',
  'Runs in the folder': '실행 폴더',
  'Stop {{command}}': '{{command}} 중지',
  'It has reported no output.': '보고된 출력이 없습니다.',
  'Earlier lines are left out.': '앞부분의 줄은 생략되었습니다.',
  'What the agent read': '에이전트가 읽은 내용',
}
