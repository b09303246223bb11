import { bash, edit, grep, read, type Lead } from '../agent-script'

export const login: Lead = {
  session: { name: '로그인 오류 수정', permissionMode: 'acceptEdits', allowedTools: ['Bash(git commit *)'] },
  task: '이메일에 대문자가 있으면 로그인이 안 된다는 문의가 들어왔어요. 원인을 찾아서 고치고 푸시해 주세요.',
  steps: [
    {
      text: '가입과 로그인에서 이메일을 어떻게 다루는지 비교해 보겠습니다.',
      calls: [grep('email', 'src'), read('src/login.js')],
    },
    {
      text: '가입할 때는 이메일을 소문자로 바꿔 저장하는데, 로그인할 때는 입력 그대로 조회하고 있습니다.',
      calls: [edit('src/login.js', 'findByEmail(email)', 'findByEmail(email.trim().toLowerCase())')],
    },
    { calls: [bash('git commit -m "로그인 시 이메일 대소문자 무시" src/login.js', '수정 사항 커밋')] },
    {
      text: '커밋했습니다. 이제 푸시하겠습니다.',
      calls: [bash('git push origin main', '원격 저장소에 푸시')],
    },
  ],
  success: '로그인 오류를 고쳐 `origin/main`에 푸시했습니다.',
  details:
    '이제 로그인도 가입과 똑같이 이메일의 앞뒤 공백을 없애고 소문자로 바꾼 뒤 조회합니다. 이 저장소에는 테스트가 없어 실행해 보지는 못했습니다.',
  failure: '마지막 단계가 완료되지 않아 **푸시하지 못했습니다**. 메시지를 보내 주시면 다시 시도하겠습니다.',
  replyToUser:
    '메시지는 받았지만, 이 데모의 모델은 정해진 대본이라 내용에 따라 움직일 수는 없습니다. (The model in this demo is a script, so it cannot act on what you wrote.)',
}
