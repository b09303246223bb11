export const controls = {
  Choices: '선택 항목',
}
