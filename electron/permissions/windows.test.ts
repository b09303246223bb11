import { expect, test, vi } from 'vitest'
import { bash, read, write } from '#testing/gate'
import { hiddenPaths, judge } from './gate'

// The gate as it is on Windows, on any system. None of these paths exists, so no link comes into it.
vi.hoisted(() => Object.defineProperty(process, 'platform', { value: 'win32' }))
vi.mock('@vscode/ripgrep', () => ({ rgPath: 'rg' }))

const cwd = String.raw`Q:\Users\me\app`
const policy = (mode, rules = {}) => ({
  mode,
  canPrompt: true,
  cwd,
  home: String.raw`Q:\Users\me`,
  dataFolder: String.raw`Q:\Users\me\AppData\treeline`,
  extraFolders: [],
  readableFolders: [],
  writableFolders: [],
  rules: Object.entries(rules).flatMap(([verdict, texts]) =>
    texts.map((text) => ({ verdict, text, source: 'settings.json', root: cwd })),
  ),
})
const DENY = ['Read(.env)', 'Read(~/.ssh/**)', 'Edit(//q/Windows/**)', 'Edit(/dist/**)', 'Bash(curl *)']

test.each([
  [read(String.raw`src\a.ts`), 'allow'],
  [write('q:/Users/me/app/a.ts'), 'allow'],
  [bash('cat src/a.ts /q/Users/me/app/b Q:/Users/me/app/c >/dev/null'), 'allow'],
  [bash(String.raw`cd 'Q:\Users\me\app\src' && cat ../a`), 'allow'],
  [read(String.raw`..\notes.txt`), 'ask'],
  [read(String.raw`R:\Users\me\app\a.ts`), 'ask'],
  [write(String.raw`.GIT\config`), 'ask'],
  [bash('cat Q:/Users/me/notes.txt'), 'ask'],
  [bash(String.raw`cat '..\notes.txt'`), 'ask'],
  [bash(String.raw`cat '\Users\me\notes.txt'`), 'ask'],
  [bash(String.raw`'.\cat' a`), 'ask'],
  [bash(String.raw`'.\timeout' 5 cat a`), 'ask'],
  [bash('cat R:notes.txt'), 'ask'],
  [bash('cat Q:/Users/me/app/*'), 'ask'],
  [bash('cat //q/Users/me/app/a'), 'ask'],
  [bash('git -C Q:/Users/me/other log'), 'ask'],
  [bash('echo x > .git./config'), 'ask'],
])('in acceptEdits mode, %j: %s', async (call, verdict) => {
  expect((await judge(call, policy('acceptEdits'))).decision).toBe(verdict)
})

test.each([
  [read(String.raw`src\.ENV`), 'deny'],
  [read(String.raw`q:\users\ME\.ssh\id`), 'deny'],
  [read(String.raw`..\AppData\treeline\supervisor.json`), 'deny'],
  [write(String.raw`Q:\Windows\a.dll`), 'deny'],
  [write(String.raw`dist\a.js`), 'deny'],
  [read('.env.'), 'deny'],
  [read('.env '), 'deny'],
  [read('.env::$DATA'), 'deny'],
  [write('nul.txt'), 'deny'],
  [read(String.raw`\\?\Q:\Users\me\app\a.ts`), 'deny'],
  [bash(String.raw`cat 'Q:\Users\me\.ssh\id'`), 'deny'],
  [bash('cd Q:/Users/me && cat .ssh/id'), 'deny'],
  [bash('cat ~/AppData/treeline/supervisor.json'), 'deny'],
  [bash('curl.exe example.com'), 'deny'],
  [bash('cat .env.'), 'ask'],
  [bash('cat /cygdrive/q/Users/me/.ssh/id'), 'ask'],
  [bash('cd /tmp && cat ../id'), 'ask'],
  [bash('rm -r Q:/Tools'), 'ask'],
  [read(String.raw`R:\notes.txt`), 'allow'],
])('with deny rules in bypassPermissions mode, %j: %s', async (call, verdict) => {
  expect((await judge(call, policy('bypassPermissions', { deny: DENY }))).decision).toBe(verdict)
})

test('the rule that a prompt offers allows the call', async () => {
  const call = read(String.raw`R:\docs\a.md`)
  const { grants } = await judge(call, policy('default'))
  expect(grants).toEqual(['Read(//r/docs/a.md)'])
  expect((await judge(call, policy('default', { allow: grants }))).decision).toBe('allow')
})

test('a search leaves out what is denied', async () => {
  const isHidden = await hiddenPaths(policy('default', { deny: DENY }))
  expect([`${cwd}\\src\\.env`, `${cwd}\\src\\a.ts`].map(isHidden)).toEqual([true, false])
})
