export const EN = {
  'fallback.tookOver':
    '{{model}} stays overloaded, so {{fallback}} answers in its place. {{model}} is tried again in the next turn, or after {{minutes}} minutes.',
  'fallback.inAgent': '{{model}} is not available, so {{fallback}} answers in its place.',
  'fallback.over': '{{model}} answers again.',
  'failure.maxTurns': 'It reached its limit of turns (--max-turns {{limit}}). A message resumes it.',
  'failure.noStructuredOutput': 'The agent gave no result that fits the JSON Schema.',
  'told.giveStructuredOutput': 'A program waits for your result. Give it by calling StructuredOutput.',
  'schema.bad': 'The JSON Schema cannot be used: {{fault}}',
  'given-settings.unused': 'No session can start with it.',
  'given-settings.fault': '{{name}}, line {{line}}: {{fault}}',
} as const

export const KO: Record<keyof typeof EN, string> = {
  'fallback.tookOver':
    '{{model}} 모델의 과부하가 계속되어 {{fallback}} 모델이 대신 응답합니다. 다음 턴 또는 {{minutes}}분 뒤에 {{model}} 모델을 다시 시도합니다.',
  'fallback.inAgent': '{{model}} 모델을 쓸 수 없어 {{fallback}} 모델이 대신 응답합니다.',
  'fallback.over': '{{model}} 모델이 다시 응답합니다.',
  'failure.maxTurns': '턴 한도(--max-turns {{limit}})에 도달했습니다. 메시지를 보내면 재개됩니다.',
  'failure.noStructuredOutput': '에이전트가 JSON Schema에 맞는 결과를 내지 않았습니다.',
  'told.giveStructuredOutput': '프로그램이 결과를 기다리고 있습니다. StructuredOutput을 호출해 전달하세요.',
  'schema.bad': 'JSON Schema를 쓸 수 없습니다: {{fault}}',
  'given-settings.unused': '이 설정으로는 세션을 시작할 수 없습니다.',
  'given-settings.fault': '{{name}}, {{line}}번째 줄: {{fault}}',
}
