import { bash, definition, edit, grep, manifest, read, step, type Lead, type Project } from '../agent-script'
import { audit } from './audit'

const login: Lead = {
  session: { name: '로그인 오류 수정', permissionMode: 'acceptEdits', allowedTools: ['Bash(git commit *)'] },
  task: '이메일에 대문자가 있으면 로그인이 안 된다는 문의가 들어왔어요. 원인을 찾아서 고치고 푸시해 주세요.',
  steps: [
    step(
      '가입과 로그인에서 이메일을 어떻게 다루는지 비교해 보겠습니다.',
      grep('email', 'src'),
      read('src/login.js'),
    ),
    step(
      '가입할 때는 이메일을 소문자로 바꿔 저장하는데, 로그인할 때는 입력 그대로 조회하고 있습니다.',
      edit('src/login.js', 'findByEmail(email)', 'findByEmail(email.trim().toLowerCase())'),
    ),
    { calls: [bash('git commit -m "로그인 시 이메일 대소문자 무시" src/login.js', '수정 사항 커밋')] },
    step('커밋했습니다. 이제 푸시하겠습니다.', bash('git push origin main', '원격 저장소에 푸시')),
  ],
  success: '로그인 오류를 고쳐 `origin/main`에 푸시했습니다.',
  details:
    '이제 로그인도 가입과 똑같이 이메일의 앞뒤 공백을 없애고 소문자로 바꾼 뒤 조회합니다. 이 저장소에는 테스트가 없어 실행해 보지는 못했습니다.',
  failure: '마지막 단계가 완료되지 않아 **푸시하지 못했습니다**. 메시지를 보내 주시면 다시 시도하겠습니다.',
  replyToUser:
    '메시지는 받았지만, 이 데모의 모델은 정해진 대본이라 내용에 따라 움직일 수는 없습니다. (The model in this demo is a script, so it cannot act on what you wrote.)',
}

export const accounts: Project = {
  name: 'accounts',
  leads: [audit, login],
  files: {
    ...manifest('accounts', '4.2.0'),
    ...definition(
      'auditor',
      'Checks that a release does what its changelog says.',
      'Read, Grep, Glob, Agent',
      'Compare the claim that you are given with the code, and confirm what others tell you.',
    ),
    ...definition(
      'security',
      'Reviews authentication and authorisation.',
      'Read, Grep, Glob, Agent',
      'Work out what a caller can really do, as against what was intended. Change nothing.',
    ),
    ...definition(
      'docs',
      'Keeps what a release says true to what it does.',
      'Read, Grep, Glob',
      'Write for users, and state only what has been checked.',
    ),
    ...definition(
      'tracer',
      'Follows one value through the code, from where it is made to where it is used.',
      'Read, Grep, Glob, Agent',
      'Follow the value that you are given, and name each file that it passes through.',
    ),

    'CHANGELOG.md': `# 4.2.0

- API tokens have scopes. A token can do only what its scopes allow.
- API tokens expire after 30 days.
`,
    'src/login.js': `import { verifyPassword } from './passwords.js'

export async function login(users, email, password) {
  const user = await users.findByEmail(email)
  if (!user || !(await verifyPassword(user, password))) throw new Error('Wrong email or password')
  return user
}
`,
    'src/signup.js': `import { hashPassword } from './passwords.js'

export async function signup(users, email, password) {
  return users.insert({ email: email.trim().toLowerCase(), ...(await hashPassword(password)) })
}
`,
    'src/passwords.js': `import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto'
import { promisify } from 'node:util'

const derive = promisify(scrypt)

export async function hashPassword(password, salt = randomBytes(16)) {
  return { salt, hash: await derive(password, salt, 64) }
}

export async function verifyPassword(user, password) {
  return timingSafeEqual(user.hash, await derive(password, user.salt, 64))
}
`,
    'src/tokens.js': `import { randomUUID } from 'node:crypto'

const LIFETIME_MS = 30 * 24 * 60 * 60 * 1000

export function issueToken(user, scopes) {
  return { id: randomUUID(), userId: user.id, scopes, expiresAt: Date.now() + LIFETIME_MS }
}
`,
    'src/guard.js': `export function guard(route, token) {
  if (token.expiresAt < Date.now()) throw new Error('Token expired')
  if (route.scope && !token.scopes.includes(route.scope)) throw new Error('Missing scope')
}
`,
    'src/routes/profile.js': `export default [
  { method: 'GET', path: '/profile', scope: 'profile:read' },
  { method: 'PUT', path: '/profile', scope: 'profile:write' },
]
`,
    'src/routes/keys.js': `export default [
  { method: 'GET', path: '/keys', scope: 'keys:read' },
  { method: 'POST', path: '/keys', scope: 'keys:write' },
  { method: 'DELETE', path: '/keys/:id' },
]
`,
    'src/routes/teams.js': `export default [
  { method: 'GET', path: '/teams', scope: 'teams:read' },
  { method: 'POST', path: '/teams', scope: 'teams:write' },
]
`,
  },
}
