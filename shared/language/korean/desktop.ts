export const desktop = {
  'Notify me when something needs me or finishes out of sight':
    '확인할 일이 생기거나 보고 있지 않은 세션이 끝나면 알림 받기',
  'This browser blocks notifications from Treeline. Allow them in its site settings.':
    '브라우저가 Treeline의 알림을 차단하고 있습니다. 사이트 설정에서 허용하세요.',
}
