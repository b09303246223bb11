import { execa } from 'execa'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { expandSkill } from './expand-skill'

function expand(body, args, more = {}) {
  const skill = {
    name: 's',
    body,
    path: '/my skills/s/SKILL.md',
    argumentNames: ['env', 'tag'],
    trusted: true,
    ...more,
  }
  return expandSkill(skill, args, 'id1')
}

test.each([
  ['All: $ARGUMENTS', 'a "b c"', 'All: a "b c"'],
  ['$1|$0|$ARGUMENTS[1]|$2', 'a "b c"', 'b c|a|b c|$2'],
  ['$env/$tag/$environment', 'prod', 'prod//$environment'],
  ['$0 and $1', "it's Bob's", "it's and Bob's"],
  ['$0 costs $1.50 or \\$1', 'tea x', 'tea costs $1.50 or \\$1'],
  ['$0', '$1$&', '$1$&'],
  ['${CLAUDE_SKILL_DIR} ${CLAUDE_SESSION_ID} ${CLAUDE_PLUGIN_ROOT} $HOME', '', '/my skills/s id1 /p $HOME'],
  ['No placeholder', 'x y', 'No placeholder\n\nARGUMENTS: x y'],
])('%j with %j reads %j', (body, args, text) => {
  expect(
    expand(body, args, { pluginRoot: '/p' })
      .map((part) => part.text)
      .join(''),
  ).toBe(text)
})

test('inline and fenced commands become parts of their own', () => {
  expect(expand('Now: !`date` Wow!`no`\n```!\nls\npwd\n```\nEnd', '')).toEqual([
    { text: 'Now: ' },
    { command: 'date' },
    { text: ' Wow!`no`\n' },
    { command: 'ls\npwd' },
    { text: '\nEnd' },
  ])
})

test('an argument cannot make a command', () => {
  expect(expand('Do $ARGUMENTS', '!`date`')).toEqual([{ text: 'Do !`date`' }])
  expect(expand('Do !$0', '`date`')).toEqual([{ text: 'Do !`date`' }])
})

test("an untrusted skill's commands stay text", () => {
  expect(expand('!`date`', '', { trusted: false })).toEqual([
    { text: expect.stringMatching(/not trusted: date/) },
  ])
})

test.each([
  ['gh pr view $ARGUMENTS', '12 --json "a b"', "gh pr view 12 --json 'a b'"],
  ['git log $0', '', 'git log '],
  ["awk '{print $1}'", '', "awk '{print $1}'"],
  ['${CLAUDE_SKILL_DIR}/go.sh', '', "'/my skills/s'/go.sh"],
  ['echo $(( $0 + 1 ))', '4', 'echo $(( 4 + 1 ))'],
])('the command %j with %j is %j', (template, args, command) => {
  expect(expand(`!\`${template}\``, args)).toEqual([{ command }])
})

test.each([
  'printf %s "$ARGUMENTS"',
  "printf %s '$ARGUMENTS'",
  'printf %s $0',
  `x="it's (" # don't\nprintf %s "$(printf %s $0)"`,
])('a real shell reads any argument in %j as text', async (template) => {
  const piece = fc.constantFrom(...'\'"`$\\;&|(){}*#! ', '$(echo x)', '\n', 'é')
  await fc.assert(
    fc.asyncProperty(fc.array(piece), async (pieces) => {
      const whole = `a${pieces.join('')}z`
      const text = template.includes('$0') ? whole.replace(/\s/g, '') : whole
      const [{ command }] = expand(`\`\`\`!\n${template}\n\`\`\``, text)
      const { stdout } = await execa('bash', ['--norc', '-c', command], {
        env: { PATH: process.env.PATH },
        extendEnv: false,
      })
      expect(stdout).toBe(text)
    }),
    { seed: 1, numRuns: 100 },
  )
})

test.each([
  'cat <<END\n$0\nEND',
  'echo $(( $0 ))',
  'echo ${x:-$0}',
  'echo `echo $0`',
  'ls # $0',
  'echo $$0',
  'list[$0]=1',
  '[[ $0 -eq 1 ]]',
])('an argument with shell syntax is refused in %j', (template) => {
  expect(() => expand(`\`\`\`!\n${template}\n\`\`\``, 'a[$(date)]')).toThrow(/cannot be quoted/)
})
