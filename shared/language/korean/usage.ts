export const usage = {
  Yesterday: '어제',
  'Cost on {{day}}': '{{day}} 비용',
  'Only {{day}}': '{{day}}만',
  'Show the whole period': '전체 기간 보기',
  'Click a bar to see that day alone.': '막대를 클릭하면 그날만 볼 수 있습니다.',
  'Nothing was spent on this day': '이날은 사용 내역이 없습니다',
  'The first day is after the last.': '시작일이 종료일보다 늦습니다.',
  'Pick a period of up to {{count}} days.': '최대 {{count}}일까지 선택할 수 있습니다.',
  'Retry in another folder': '다른 폴더에서 다시 시도',
  'The folder that this agent worked in cannot be used. Choose where to do its task again.':
    '이 에이전트가 작업하던 폴더를 사용할 수 없습니다. 작업을 다시 할 폴더를 선택하세요.',
}
