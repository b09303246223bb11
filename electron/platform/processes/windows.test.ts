import { once } from 'node:events'
import { tmpdir } from 'node:os'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { findProgram } from '../../../bin/find-program.mjs'
import { gitBash } from './git-bash'
import { endTree, spawnHidden } from './windows'

const INSTALLED = ['C:\\Windows\\System32\\bash.exe', 'E:\\own\\bash.exe', 'C:\\Apps\\Git\\bin\\bash.exe']
const PORTABLE = ['cmd\\git.exe', 'mingw64\\bin\\git.exe', 'bin\\bash.exe'].map((path) => `D:\\Git\\${path}`)
const exists = (path) => [...INSTALLED, ...PORTABLE].includes(path)

test.each([
  [{ Path: 'C:\\Windows\\System32;D:\\Git\\cmd', ProgramFiles: 'C:\\Apps' }, 'D:\\Git\\bin\\bash.exe'],
  [{ PATH: 'D:\\Git\\mingw64\\bin\\' }, 'D:\\Git\\bin\\bash.exe'],
  [{ Path: 'C:\\Windows\\System32', ProgramFiles: 'C:\\Apps' }, 'C:\\Apps\\Git\\bin\\bash.exe'],
  [{ Path: 'D:\\Git\\cmd', CLAUDE_CODE_GIT_BASH_PATH: 'E:\\own\\bash.exe' }, 'E:\\own\\bash.exe'],
])("finds Git's bash from %j", (env, path) => {
  expect(gitBash(env, exists)).toBe(path)
})

test("never takes WSL's bash", () => {
  expect(() => gitBash({ Path: 'C:\\Windows\\System32' }, exists)).toThrow('Install Git for Windows')
})

const { PATH, SystemRoot } = process.env
const env =
  process.platform === 'win32'
    ? { PATH, SystemRoot }
    : { PATH, CLAUDE_CODE_GIT_BASH_PATH: findProgram('bash') }
const launch = { cwd: tmpdir(), env, stdin: 'pipe' } as const

test('bash gets its arguments as they are, and no trace of how they came', async () => {
  const words = [String.raw`a\\b \"c\" 'd'`, '', '*', '$HOME %PATH%', '한\n글']
  const script = 'printf "%s|" "$@" "${!TREELINE_*}"'
  const child = spawnHidden('bash', ['-c', script, 'bash', ...words], launch)
  expect(await text(child.stdout)).toBe(`${words.join('|')}||`)
})

test.runIf(process.platform === 'win32')(
  'a batch file starts by its name, and a program can be ended',
  async () => {
    expect(await text(spawnHidden('npm', ['--version'], launch).stdout)).toMatch(/^\d+\./)
    const child = spawnHidden('bash', ['-c', 'echo ready; read -r'], launch)
    await once(child.stdout, 'data')
    const [[code]] = await Promise.all([once(child, 'exit'), endTree(child)])
    expect(code).not.toBe(0)
  },
)
