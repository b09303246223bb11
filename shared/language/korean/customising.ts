export const customising = {
  'Open in editor': '편집기에서 열기',
  'Open in terminal': '터미널에서 열기',
  'Open in file manager': '파일 관리자에서 열기',
  'The folder did not open': '폴더를 열지 못했습니다',
  'Open Settings': '설정 열기',
}
