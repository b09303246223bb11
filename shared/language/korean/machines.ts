export const machines = {
  Offline: '오프라인',
}
