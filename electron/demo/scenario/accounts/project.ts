import { definition, manifest, type Project } from '../agent-script'
import { audit } from './audit'
import { login } from './login'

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
