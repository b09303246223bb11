export const runtimes = {
  'What other agents load': '다른 에이전트가 읽어 들이는 내용',
}
