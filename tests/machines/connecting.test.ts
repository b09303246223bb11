import { existsSync, readdirSync } from 'node:fs'
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { json } from '#testing/cli'
import { openNetwork, prepareSandbox, startTreeline } from '#testing/vitest'
import { writeFiles } from '../../electron/demo/sandbox'
import { deskWithMachine, networkTest, untilMachineIs } from './helpers'

test('the hosts of the SSH config are offered, and a destination is never an option or a command', async () => {
  const { client } = await startTreeline({
    homeFiles: {
      '.ssh/config':
        '\uFEFFHost build "gpu-1" *.lan !old # work\r\n\r\ninclude conf.d/* ~/.ssh/config\r\n  HostName hidden\r\n',
      '.ssh/conf.d/more': 'HOST=서버\nHost build',
    },
  })
  expect(await client.call('machines.hosts', {})).toEqual(['build', 'gpu-1', '서버'])
  for (const destination of ['-oProxyCommand=x', 'me@-x', 'ssh://-x', 'a b', 'a;b', '$(a)', 'a\nb', ''])
    await expect(client.call('machines.add', { name: 'x', destination })).rejects.toThrow(
      'A destination is a host',
    )
})

networkTest('each way that a login fails has its own message, and adds nothing', async () => {
  const network = await openNetwork()
  const sandbox = await prepareSandbox()
  await network.serve('stranger', sandbox, { hostKey: 'unknown' })
  await network.serve('impostor', sandbox, { hostKey: 'changed' })
  await network.serve('asking', sandbox, { sshd: ['PubkeyAuthentication no', 'PasswordAuthentication yes'] })
  await network.serve('closed', sandbox, { sshd: ['AuthorizedKeysFile none'] })
  await network.serve('behind', sandbox, { via: 'closed' })
  await (await network.serve('away', sandbox)).cut()
  const desk = await startTreeline({ env: network.env })
  await network.serve('itself', desk)

  const messages = {
    stranger: 'The host key of stranger is not known yet.',
    impostor: 'The host key of impostor has changed',
    asking: 'asking asks for a password',
    closed: 'closed refused the login.',
    behind: /^The login to the jump host on the way to behind failed.*Permission denied/,
    away: 'Could not reach away. ssh: connect to host',
    itself: 'itself leads to this same Treeline.',
  }
  for (const [name, message] of Object.entries(messages))
    await expect(desk.client.call('machines.add', { name, destination: name })).rejects.toThrow(message)
  expect(await desk.client.call('machines.list', {})).toEqual([])
})

networkTest('Treeline is installed over the connection where it is missing or too old', async () => {
  const { stdout: userconfig } = await execa`npm config get userconfig`
  const { stdout: cache } = await execa`npm config get cache`
  const npm = {
    npm_config_userconfig: userconfig,
    npm_config_cache: cache,
    npm_config_prefer_offline: 'true',
  }
  const network = await openNetwork()
  const remote = await prepareSandbox({ homeFiles: { '.bash_profile': 'echo Welcome' } })
  // Its login shell may find another Node, which would refuse this one's snapshot.
  await network.serve('bare', remote, { treeline: null, env: { ...npm, NODE_OPTIONS: '' } })
  await network.serve('old', await prepareSandbox(), {
    treeline: `echo "Unknown command 'stdio'" >&2; exit 2`,
  })
  const desk = await prepareSandbox({ env: network.env })

  expect(await json(desk, 'machines', 'add', 'old', 'old')).toMatchObject({ state: 'outdated', build: null })
  const missing = await desk.cli(['machines', 'add', 'bare', 'bare'])
  expect(missing.exitCode).toBe(1)
  expect(missing.stdout).toMatch(/Treeline was not found on bare.*\n {2}treeline machines install bare/)

  const { build } = await json(desk, 'status')
  expect(await json(desk, 'machines', 'install', 'bare')).toMatchObject({
    name: 'bare',
    destination: 'bare',
    state: 'connected',
    build,
  })
  // Copies would crowd out the folder from which the supervisor there loads its packages.
  expect(await json(desk, 'machines', 'install', 'bare')).toMatchObject({ state: 'connected' })
  expect(readdirSync(join(remote.home, '.local/share/treeline-app')).sort()).toEqual([
    `${build.version}+${build.stamp}`,
    'bin',
  ])
  const ran = await json(desk, 'run', '--on', 'bare', '--cwd', '~/../project', 'GO')
  expect(ran).toMatchObject({ machine: 'bare', cwd: remote.project, result: 'Done.' })
  const listed = await desk.cli(['ls'])
  expect([listed.stdout, listed.stderr]).toEqual([
    expect.stringContaining('bare:project'),
    expect.stringContaining('No answer came from old.'),
  ])
})

networkTest('what another machine sends is checked, and it can ask for nothing', async () => {
  const { desk, network, startThere } = await deskWithMachine({}, {}, startTreeline)
  const own = await desk.run('HERE')
  const real = await desk.settled((await startThere('THERE')).id)
  const honest = await desk.client.call('peer.subscribe', { machine: null })
  const [session, lead] = [honest.sessions[0]!, honest.agents[0]!]

  // A mock of a supervisor, which answers each method from a file.
  const sandbox = await prepareSandbox()
  const answers = join(sandbox.root, 'answers.json')
  await writeFiles(sandbox.root, {
    'mock.cjs': `console.log('a profile prints this\\ntreeline ready')
      require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
        if (!line) return console.log()
        const { id, method } = JSON.parse(line)
        const [result = null, ...frames] = JSON.parse(require('node:fs').readFileSync(${JSON.stringify(answers)}))[method] ?? []
        for (const frame of [{ id, result }, ...frames]) console.log(JSON.stringify(frame))
      })`,
  })
  await network.serve('odd', sandbox, { treeline: `exec node ${sandbox.root}/mock.cjs` })
  const sessions = [
    { ...session, title: "Claims this machine's id" },
    { ...real, title: "Claims a third machine's id" },
    { ...session, id: 'odd', leadId: 'odd-lead', machine: 'build', resumeCommand: 'claude; touch x' },
  ]
  const agents = [
    { ...lead, id: 'odd-lead', sessionId: 'odd' },
    { ...lead, id: 'loop', parentId: 'loop', sessionId: 'odd' },
    { ...lead, id: 'graft', parentId: lead.id },
  ]
  const overview = { ...honest, run: 'odd', sessions, agents }
  const script = {
    'peer.subscribe': [
      overview,
      { event: 'change', data: { seq: 1, sessions: [], agents: [], items: [], deleted: [own.id] } },
    ],
    'sessions.tree': [[{ ...lead, depth: 'deep' }]],
    'peer.export': [[{ path: '.bashrc', text: 'x' }]],
    'sessions.get': [session, { id: 'x', method: 'sessions.delete', params: { id: own.id } }],
  }
  await writeFile(answers, JSON.stringify(script))
  await desk.client.call('overview.subscribe', {})
  const deleted: string[] = []
  desk.client.on('change', (change) => deleted.push(...(change.deleted ?? [])))
  await desk.client.call('machines.add', { name: 'odd', destination: 'odd' })

  const merged = await desk.client.call('overview.subscribe', {})
  expect(Object.fromEntries(merged.sessions.map(({ id, machine }) => [id, machine]))).toEqual({
    [own.id]: null,
    [real.id]: 'build',
    odd: 'odd',
  })
  expect(merged.agents.map(({ id }) => id)).toEqual([own.leadId, real.leadId, 'odd-lead'])
  expect(merged.sessions.find(({ id }) => id === 'odd')?.resumeCommand).toBe("ssh -t odd 'claude; touch x'")
  await expect(desk.tree('odd')).rejects.toThrow('Results.sessions.tree/0/depth must be number')
  await expect(desk.client.call('sessions.export', { id: 'odd', folder: desk.home })).rejects.toThrow(
    'cannot read',
  )
  expect([existsSync(join(desk.home, '.bashrc')), deleted]).toEqual([false, []])

  await writeFile(answers, JSON.stringify({ ...script, 'peer.subscribe': [{}] }))
  await desk.client.call('sessions.get', { id: 'odd' })
  await untilMachineIs(desk, 'outdated', 'odd')
  expect((await desk.settled(own.id)).title).toBe(own.title)

  // Its folder opens here in an editor's remote mode, and its path stays one word.
  const editor = join(desk.root, 'code')
  await writeFile(editor, `#!/bin/sh\nprintf '%s\\n' "$@" > ${editor}.args`, { mode: 0o755 })
  await desk.client.call('settings.update', { patch: { editorCommand: `${editor} --wait` } })
  await desk.client.call('folders.open', { machine: 'build', path: '/srv/my app', target: 'editor' })
  await expect
    .poll(() => readFile(`${editor}.args`, 'utf8'))
    .toBe('--folder-uri\nvscode-remote://ssh-remote+build/srv/my%20app\n')
  await expect(
    desk.client.call('folders.open', { machine: 'build', path: '/', target: 'terminal' }),
  ).rejects.toThrow('ssh build')
})
