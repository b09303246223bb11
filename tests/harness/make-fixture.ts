import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { writeFiles } from '../../electron/demo/sandbox'
import { call, calls, say } from '../../electron/demo/script'
import { MIGRATIONS } from '../../electron/supervisor/store/migrations'
import { jsonl, reply, toolResult, toolUse, user } from './claude-files'
import { agentFile, spawn } from './probes'
import { contentsOf, FIXTURE_SETTINGS, FIXTURES } from './stored-format'
import { spawnTreeline } from './treeline'

// npm run fixture. Stores a little of everything in the present format, beside what a client sees of it.

const hook = { hooks: [{ type: 'command', command: 'echo checked' }] }
const treeline = await spawnTreeline({
  // PATH is stored with each session.
  env: { PATH: '/usr/bin:/bin' },
  settings: FIXTURE_SETTINGS,
  files: { 'notes.txt': '권한을 확인합니다\n' },
  homeFiles: {
    ...agentFile('front', 'tools: Read\nhandoffs: [billing]'),
    ...agentFile('billing', 'tools: Read'),
    '.claude/settings.json': JSON.stringify({ hooks: { PostToolUse: [{ matcher: 'Read', ...hook }] } }),
  },
  scenes: {
    Delegate: [
      { thinking: 'First the notes.', ...call('Read', { file_path: 'notes.txt' }) },
      calls(spawn('BACKGROUND', { subagent_type: 'Explore', run_in_background: true })),
      call('TaskCreate', { subject: 'Check the notes', description: 'All of them.' }),
    ],
    BACKGROUND: [call('Read', { file_path: '/etc/hostname' })],
    Transfer: [call('transfer_to_billing', {}), say('Refunded.')],
    Ask: [call('Write', { file_path: 'allowed.txt', content: 'yes' }), say('Written.')],
  },
})
const { client, project, root, dataFolder } = treeline

try {
  await client.call('folders.trust', { path: project })
  const delegated = await treeline.run('Delegate', { team: [{ name: 'reader', agent: 'billing' }] })
  await client.call('agents.send', { id: (await treeline.tree(delegated.id))[1]!.id, text: 'Hello' })
  await treeline.settled(delegated.id)
  await client.call('sessions.update', { id: delegated.id, pinned: true })

  const transferred = await treeline.run('Transfer', { agent: 'front' })
  for (const text of ['/fork Look again', '/compact']) {
    await client.call('agents.send', { id: transferred.id, text })
    await treeline.settled(transferred.id)
  }
  await client.call('sessions.update', { id: transferred.id, title: '환불 요청', archived: true })

  const lines = [
    user('List'),
    reply(toolUse('t1', 'Bash', { command: 'ls' })),
    toolResult('t1', 'a'),
    reply('a'),
  ]
  await writeFiles(root, { 'claude/old.jsonl': jsonl(lines) })
  await client.call('import.run', { path: join(root, 'claude') })

  const attachments = [{ kind: 'text', name: 'wish.txt', text: 'A file.' } as const]
  const asking = await treeline.run('Ask', { attachments })
  await client.call('agents.send', { id: asking.id, text: 'This one is still unread.' })

  const path = join(FIXTURES, `format-${MIGRATIONS.length}`)
  const contents = await contentsOf(client)
  const database = new Sqlite(join(dataFolder, 'treeline.db'), { readonly: true })
  // It refuses to replace a file, as a released fixture never changes.
  database.prepare('VACUUM INTO ?').run(`${path}.db`)
  database.close()
  await writeFile(`${path}.json`, `${JSON.stringify(contents, null, 1)}\n`)
} finally {
  await treeline.close()
}
