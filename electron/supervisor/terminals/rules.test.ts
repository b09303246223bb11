import { expect, test } from 'vitest'
import { rulesOnOffer } from './rules'

// What Claude Code suggests in place of a rule.
const MODE = { type: 'setMode', mode: 'acceptEdits', destination: 'session' }
const folder = (path: string) => ({ type: 'addDirectories', directories: [path], destination: 'session' })

test.each<[string, Record<string, unknown>, object[], string[]]>([
  ['Write', { file_path: '/shop/a.txt' }, [MODE], ['Edit(//shop/a.txt)']],
  ['Write', { file_path: '/out.txt' }, [MODE, folder('/')], ['Edit(//out.txt)']],
  ['Write', { file_path: '/shop/[id]/*.ts' }, [MODE], [String.raw`Edit(//shop/\\[id\\]/\\*.ts)`]],
  ['Write', { file_path: '/shop/.vscode/tasks.json' }, [MODE], []],
  ['Write', { file_path: '/shop/under-an-ask-rule' }, [], []],
  ['Bash', { command: 'rm -f one' }, [folder('/shop'), MODE], ['Bash(rm -f one)']],
  ['Bash', { command: 'rm *.o' }, [folder('/shop'), MODE], []],
  ['Bash', { command: 'touch .npmrc' }, [folder('/shop'), MODE], []],
  ['Bash', { command: 'touch ../two' }, [folder('/'), MODE], []],
  ['Bash', { command: 'echo hi > f.txt' }, [folder('/shop')], []],
])('the rules on offer for %s %j', (tool_name, tool_input, permission_suggestions, rules) => {
  const session = { session_id: 'a', transcript_path: '/a.jsonl', cwd: '/shop' }
  expect(rulesOnOffer({ ...session, tool_name, tool_input, permission_suggestions })).toEqual(rules)
})
