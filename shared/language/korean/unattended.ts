export const unattended = {
  'Added to the system prompt': '시스템 프롬프트에 덧붙인 내용',
}
