import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { verbatim } from '#shared/language/coded'
import { PERMISSION_MODES } from '#shared/permissions'
import { splitRules } from '#shared/rules'
import { TOOL_NAMES, type Call } from '#shared/tool-calls'
import { bash, gateFolders, read, write } from '#testing/gate'

const { cwd, decide, verdict } = await gateFolders([
  'project/keys/id.pem',
  'project/src/deep/a.ts',
  'project/vault -> keys',
  'project/down -> src/deep',
  'project/src/key -> ../vault/id.pem',
  'project/out -> ../home',
  'home/back -> ../project',
])

const RUNS = { seed: 20_261_225, numRuns: 500 }

const mode = fc.constantFrom(...PERMISSION_MODES)
const hook = fc.constantFrom(undefined, { verdict: 'allow' as const, why: verbatim('') })
const quote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`

/** A word with each character bare, escaped or quoted. */
function disguised(word: string): fc.Arbitrary<string> {
  const characters = Array.from(word, (each) =>
    fc.constantFrom(
      each,
      each,
      `\\${each}`,
      `'${each}'`,
      `"${each}"`,
      `$'\\x${each.charCodeAt(0).toString(16)}'`,
    ),
  )
  return fc.tuple(...characters).map((parts) => parts.join(''))
}

const other = fc.constantFrom(
  'ls',
  'cd src',
  'echo "a; b"',
  'x=1',
  'git status',
  'cat README.md | wc -l',
  'true',
)
const wrapper = fc.constantFrom(
  'timeout 5',
  'nice -n 1',
  'env A=1',
  'sudo -u a',
  'command',
  'xargs -0',
  'exec',
)

/** Ways to have `a` run, beside or inside `b`. */
const JOINS: ((a: string, b: string) => string)[] = [
  ...['&&', '||', ';', '|', '|&', '&', '\n'].flatMap((operator) => [
    (a: string, b: string) => `${a} ${operator} ${b}`,
    (a: string, b: string) => `${b} ${operator} ${a}`,
  ]),
  (a, b) => `( ${a} ); ${b}`,
  (a, b) => `{ ${b}; ${a}; } 2>/dev/null`,
  (a) => `echo "a $( ${a} )"`,
  (a) => `echo \`${a.replace(/[\\`$]/g, '\\$&')}\``,
  (a) => `v=$( ${a} )`,
  (a) => `echo "\${v:-$( ${a} )}"`,
  (a) => `echo $(( $( ${a} ) + 1 ))`,
  (a) => `cat <( ${a} )`,
  (a) => `cat <<< "$( ${a} )"`,
  (a) => `[[ -n $( ${a} ) ]]`,
  (a) => `{ cat <<END${a.length}\n$( ${a} )\nEND${a.length}\n}`,
  (a, b) => `if ${b}; then :; else ${a}; fi`,
  (a, b) => `while ${a}; do ${b}; done`,
  (a, b) => `for v in 1 2; do ${b}; ${a}; done`,
  (a, b) => `case a in b) ${b};; *) ${a};; esac`,
  (a) => `f() { ${a}; }; f`,
  (a) => `bash -c ${quote(a)}`,
  (a) => `eval ${quote(a)}`,
]

function joined(command: fc.Arbitrary<string>, maxLength = 4): fc.Arbitrary<string> {
  const joins = fc.array(fc.tuple(fc.constantFrom(...JOINS), other), { maxLength })
  return fc.tuple(command, joins).map(([first, steps]) => steps.reduce((a, [join, b]) => join(a, b), first))
}

const denied = fc
  .tuple(
    fc.array(wrapper, { maxLength: 2 }),
    fc.constantFrom('', '/usr/bin/'),
    disguised('git'),
    disguised('push'),
  )
  .map(([wrappers, folder, git, push]) => [...wrappers, folder + git, push].join(' '))

test('a denied command is denied however it is spelled and joined to others', async () => {
  await fc.assert(
    fc.asyncProperty(joined(denied), mode, hook, async (command, mode, hook) => {
      const setup = { mode, allow: ['Bash'], deny: ['Bash(git push *)'] }
      expect(await decide(bash(command), setup, { hook })).toMatchObject({ decision: 'deny', cause: 'rule' })
    }),
    RUNS,
  )
})

test('a command that no rule covers never rides along with ones that are covered', async () => {
  await fc.assert(
    fc.asyncProperty(joined(denied), async (command) => {
      expect(await verdict(bash(command), { allow: ['Bash(echo *)', 'Bash(git status *)'] })).toBe('ask')
    }),
    RUNS,
  )
})

const secret = fc
  .tuple(
    fc.constantFrom('', `${cwd}/`, `/${cwd}//`),
    fc.array(fc.constantFrom('./', 'src/../', '../project/', 'out/back/', './/'), { maxLength: 1 }),
    fc.constantFrom(
      'keys/id.pem',
      'vault/id.pem',
      'src/key',
      'KEYS/ID.PEM',
      'vault/./id.pem',
      'keys/../keys/id.pem',
    ),
  )
  .map(([start, detours, end]) => start + detours.join('') + end)

const secretInShell = fc.oneof(
  secret.chain(disguised),
  fc.constantFrom(
    'down/../../keys/id.pem',
    '~/back/k*/*',
    'v?ult/[h-j]d.pem',
    '{README.md,src/key}',
    '"$PWD"/src/key',
  ),
)
const usingSecret = fc
  .tuple(
    fc.constantFrom('cat', 'grep -e a', 'wc <', 'echo >', 'cp -t src', 'sudo head -n 1', 'sed -i d'),
    secretInShell,
  )
  .map((words) => bash(words.join(' ')))

test('no spelling of a path escapes a deny rule', async () => {
  const rule = fc.constantFrom(
    'keys/**',
    '/keys/id.pem',
    '*.pem',
    `/${cwd}/keys`,
    '~/back/keys/*',
    './vault/*.pem',
  )
  const call = fc.oneof(secret.map(read), secret.map(write), usingSecret)
  await fc.assert(
    fc.asyncProperty(call, rule, mode, hook, async (call, rule, mode, hook) => {
      const setup = { mode, allow: ['Bash', 'Read', 'Edit'], deny: [`Read(${rule})`] }
      expect(await decide(call, setup, { hook })).toMatchObject({ decision: 'deny', cause: 'rule' })
    }),
    RUNS,
  )
})

const fileName = fc
  .string({ unit: fc.constantFrom(...Array.from('ab é日*?[]()\\!#{},\'"$\n')), minLength: 1, maxLength: 6 })
  .chain((name) => fc.constantFrom(name, `../home/${name}`, `out/${name}/a`, `down/${name}`))
const changing = fc
  .tuple(
    fc.constantFrom('echo >', 'touch', 'rm -r', 'sed -i d', 'sort -o', 'tee', 'git add', 'node'),
    fileName,
  )
  .map(([start, name]) => `${start} ${quote(name)}`)
const change = fc.oneof(fileName.map(write), joined(changing, 2).map(bash))

test('plan mode never allows a change', async () => {
  await fc.assert(
    fc.asyncProperty(change, hook, async (call, hook) => {
      expect(await verdict(call, { mode: 'plan', allow: ['Bash', 'Edit'] }, { hook })).toBe('deny')
    }),
    RUNS,
  )
})

test('the grants of a prompt allow the same call', async () => {
  const call = fc.oneof(
    change,
    fileName.map((name) => read(`out/${name}`)),
    joined(denied, 2).map(bash),
  )
  let granted = 0
  await fc.assert(
    fc.asyncProperty(call, async (call) => {
      const decision = await decide(call)
      if (decision.decision !== 'ask' || decision.grants.length === 0) return
      granted++
      expect(await verdict(call, { allow: splitRules(decision.grants.join(', ')) })).toBe('allow')
    }),
    RUNS,
  )
  expect(granted).toBeGreaterThan(RUNS.numRuns * 0.9)
})

const noise = fc.string({
  unit: fc.constantFrom(...Array.from('a-=/.~*$(){}[]<>|&;"\'`\\\n '), 'cat ', 'cd ', 'git '),
})
const anyCall: fc.Arbitrary<Call> = fc.oneof(
  change,
  noise.map(bash),
  fc.record({
    name: fc.constantFrom(...TOOL_NAMES, 'mcp__a__b', 'Unknown'),
    input: fc.dictionary(
      fc.constantFrom('command', 'file_path', 'path', 'pattern', 'url', 'skill', 'subagent_type'),
      fc.oneof(noise, fc.jsonValue()),
    ),
  }),
)

test('where nobody can be asked, any call under any rules is allowed or denied', async () => {
  const rules = fc.array(
    fc.tuple(fc.constantFrom(...TOOL_NAMES), noise).map(([tool, text]) => `${tool}(${text})`),
  )
  await fc.assert(
    fc.asyncProperty(anyCall, mode, rules, rules, async (call, mode, ask, deny) => {
      expect(['allow', 'deny']).toContain(await verdict(call, { mode, ask, deny, canPrompt: false }))
    }),
    RUNS,
  )
})
