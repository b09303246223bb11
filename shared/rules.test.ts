import { describe, expect, test } from 'vitest'
import { word } from './language/coded'
import { parseRule, ruleFault, splitRules } from './rules'

describe('parseRule', () => {
  test.each([
    ['Read', { tool: 'Read' }],
    ['Bash(*)', { tool: 'Bash' }],
    ['Bash()', { tool: 'Bash' }],
    ['\uFEFF Bash( npm test * )\r\n', { tool: 'Bash', specifier: 'npm test *' }],
    ['Bash(echo $(date))', { tool: 'Bash', specifier: 'echo $(date)' }],
    ['Task(Explore)', { tool: 'Agent', specifier: 'Explore' }],
    ['Bash(ls', undefined],
    ['Bash(ls) Read', undefined],
    ['', undefined],
  ])('reads %j', (text, rule) => {
    expect(parseRule(text)).toEqual(rule)
  })
})

describe('splitRules', () => {
  test.each([
    ['Read, Edit  Bash(git add *),\r\nGrep', ['Read', 'Edit', 'Bash(git add *)', 'Grep']],
    ['Agent(a, b) Bash(echo $(date) x)', ['Agent(a, b)', 'Bash(echo $(date) x)']],
    ['Bash(echo \\) a) Bash(tr ")" x) Read', ['Bash(echo \\) a)', 'Bash(tr ")" x)', 'Read']],
    ['Bash  (ls) Read', ['Bash(ls)', 'Read']],
    [' , ', []],
  ])('splits %j', (text, rules) => {
    expect(splitRules(text)).toEqual(rules)
  })
})

describe('ruleFault', () => {
  test.each([
    ['allow', 'Bash(npm run test:*)'],
    ['allow', 'Bash(npm run test:* --watch)'],
    ['allow', 'Bash(timeout:*)'],
    ['allow', 'Bash(command:*)'],
    ['allow', 'Bash(echo "a :)")'],
    ['allow', 'Bash(make && make install)'],
    ['allow', 'Bash(docker ps)'],
    ['allow', 'Bash(git add .:*)'],
    ['allow', 'Bash(git checkout --:*)'],
    ['allow', 'Bash(go test ./...:*)'],
    ['allow', 'Write(*)'],
    ['allow', 'Edit(/src/**)'],
    ['allow', 'Read(//etc/hosts)'],
    ['allow', 'WebFetch(domain:*.example.org)'],
    ['allow', 'mcp__docs'],
    ['allow', 'mcp__docs__get_*'],
    ['allow', 'Task(kit:reviewer)'],
    ['deny', '*'],
    ['deny', 'mcp__*'],
    ['deny', 'Bash(curl * | sh)'],
    ['deny', 'Read(!.env.sample)'],
    ['ask', 'Bash(run_in_background:true)'],
    ['ask', 'Grep(output_mode:content)'],
  ] as const)('accepts %s %s', (verdict, text) => {
    expect(ruleFault(text, verdict)).toBeUndefined()
  })

  test.each([
    ['allow', ' ', 'empty'],
    ['deny', 'Bash(rm *', 'do not pair up'],
    ['deny', 'Bash(rm *))', 'do not pair up'],
    ['allow', 'Read, Edit', 'one rule per entry'],
    ['allow', 'Write(docs/**)', 'Write Edit(docs/**)'],
    ['deny', 'Grep(keys/**)', 'Write Read(keys/**)'],
    ['deny', 'Glob(keys/**)', 'Write Read(keys/**)'],
    ['deny', 'mcp__db__query(drop)', 'Write mcp__db__query.'],
    ['allow', 'mcp__*', 'only after one server'],
    ['allow', 'mcp__d*__get', 'only after one server'],
    ['allow', '*', 'only after one server'],
    ['allow', 'Read:*', 'should read Read.'],
    ['deny', 'bash(rm *)', 'Write Bash.'],
    ['deny', 'MCP__db', 'Write mcp__db.'],
    ['deny', 'terraform', 'Bash(terraform *)'],
    ['deny', 'MultiEdit(a)', 'Edit rules cover'],
    ['allow', 'TodoWrite', 'Treeline has no TodoWrite tool'],
    ['deny', 'Bash(git:* --force)', 'Write Bash(git * --force)'],
    ['deny', 'Bash(command:rm *)', 'Leave out "command:"'],
    ['allow', 'Bash(make build-:*)', 'write Bash(make build-*)'],
    ['deny', 'Bash(git push origin release/:*)', 'write Bash(git push origin release/*)'],
    ['deny', 'Bash(npm run db::*)', 'write Bash(npm run db*)'],
    ['deny', 'Bash(^rm -rf)', 'not a regular expression'],
    ['deny', 'Bash(git push:*, git reset:*)', 'a rule for each'],
    ['deny', 'Read(.env, *.pem)', 'a rule for each'],
    ['deny', 'Read("my notes.txt")', 'Write Read(my notes.txt)'],
    ['deny', 'Read(keys\\id.pem)', 'Write Read(keys/id.pem)'],
    ['deny', 'Edit($CLAUDE_PROJECT_DIR/dist/**)', 'write Edit(/dist/**)'],
    ['allow', 'Bash(fi)', 'piece of a loop'],
    ['allow', 'Bash(while:*)', 'piece of a loop'],
    ['allow', 'Bash(cd * && make)', 'a rule for each part'],
    ['allow', 'Agent(model:opus)', 'Only deny and ask'],
    ['allow', 'WebFetch(example.org)', 'WebFetch(domain:example.org)'],
    ['deny', 'WebFetch(domain:https://example.org/a)', 'WebFetch(domain:example.org)'],
    ['allow', 'WebSearch(cats)', 'takes no pattern'],
    ['deny', 'Read(/home/ana/.ssh/**)', 'Read(//home/ana/.ssh/**)'],
    ['deny', 'Read(${HOME}/.ssh/**)', 'Read(~/.ssh/**)'],
    ['deny', 'Read(*.{pem,key})', 'Braces'],
    ['deny', 'Edit(dist:*)', 'Edit(dist/**)'],
    ['deny', `Read(${'a'.repeat(1001)})`, 'at most 1,000'],
    ['deny', 'Read(!~/notes)', 'relative pattern'],
    ['deny', 'Read(**/a/**/b/**/c/**)', 'at most 3'],
  ] as const)('explains fault %#', (verdict, text, advice) => {
    expect(word(ruleFault(text, verdict))).toContain(advice)
  })
})
