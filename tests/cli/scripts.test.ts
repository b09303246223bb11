import { readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { firstRequest, heard, held, requestsOf, spawn, systemOf, toolsOf } from '#testing/probes'
import { startTreeline } from '#testing/vitest'
import { call, calls, say } from '../../electron/demo/script'
import { withAgent } from '../acp/helpers'

const jsonSchema = { type: 'object', properties: { trees: { type: 'integer' } }, required: ['trees'] }
const give = (trees: unknown) => call('StructuredOutput', { trees })
const look = call('Glob', { pattern: '*' })

test('a JSON Schema makes the result a checked value, or the session fails', async () => {
  const treeline = await startTreeline({
    scenes: {
      COUNT: [
        calls(spawn('CHILD', { run_in_background: false })),
        say('Three.'),
        give('three'),
        give(3),
        give(4),
      ],
      WRONG: Array(9).fill(give('many')),
    },
  })
  const options = ['--json-schema', JSON.stringify(jsonSchema), '--append-system-prompt', 'Count twice.']
  expect(await treeline.cli(['run', ...options, 'COUNT'])).toMatchObject({
    exitCode: 0,
    stdout: '{"trees":3}\n',
  })
  expect(heard(treeline, 'COUNT', 2)).toContain('calling StructuredOutput')
  expect(heard(treeline, 'COUNT', 3)).toContain('must be integer')
  expect(requestsOf(treeline, 'COUNT')).toHaveLength(4)
  expect(systemOf(firstRequest(treeline, 'COUNT'))).toMatch(/Count twice\.$/)
  const child = treeline.model.requests[1]!
  expect([...toolsOf(child), systemOf(child)].join()).not.toMatch(/StructuredOutput|Count twice/)

  await treeline.restart()
  const [{ id }] = await treeline.client.call('sessions.list', {})
  await treeline.client.call('agents.send', { id, text: 'Again', env: treeline.env })
  expect((await treeline.settled(id)).structuredOutput).toEqual({ trees: 4 })

  for (const prompt of ['WRONG', 'SILENT']) {
    const failed = await treeline.run(prompt, { jsonSchema })
    expect(failed).toMatchObject({ state: 'failed', result: expect.stringContaining('JSON Schema') })
    expect(failed.structuredOutput).toBeUndefined()
  }
  const bad = [
    { type: 'array' },
    { type: 'objekt' },
    { required: 'trees' },
    { requierd: [] },
    { $ref: '#/no' },
  ]
  for (const schema of bad)
    await expect(treeline.start('GO', { jsonSchema: schema })).rejects.toThrow('Schema cannot be used')
  const draft7 = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    definitions: { n: jsonSchema },
    $ref: '#/definitions/n',
  }
  expect((await treeline.run('COUNT', { jsonSchema: draft7 })).structuredOutput).toEqual({ trees: 3 })
})

test('a result that fits is no miss, however often a command wakes the lead', async () => {
  const treeline = await startTreeline({
    script: ({ lastUserText, request }) => {
      const rounds = JSON.stringify(request.messages).split('exited with code').length - 1
      if (lastUserText.includes('task id') || rounds === 6) return give(rounds)
      return call('Bash', { command: `until [ -e ${rounds} ]; do sleep 0.02; done`, run_in_background: true })
    },
  })
  const { id } = await treeline.start('GO', { jsonSchema, permissionMode: 'bypassPermissions' })
  for (let trees = 0; trees <= 6; trees++) {
    await expect.poll(() => treeline.settled(id)).toMatchObject({ structuredOutput: { trees } })
    await writeFile(join(treeline.project, String(trees)), '')
  }
})

test('--max-turns fails a lead that goes on, and counts afresh for each message', async () => {
  const treeline = await startTreeline({ scenes: { GO: [look, look, look, say('Found.')] } })
  const { id, state, result } = await treeline.run('GO', { maxTurns: 2 })
  expect([state, result]).toEqual(['failed', expect.stringContaining('--max-turns 2')])
  expect(requestsOf(treeline, 'GO')).toHaveLength(2)
  await treeline.client.call('agents.send', { id, text: 'Go on' })
  expect((await treeline.settled(id)).result).toBe('Found.')
})

test('--settings go before the files, hold as they were at the start, and store no secret', async () => {
  const secret = 'tok-9f8e7d6c5b4a'
  const turn = [
    call('Bash', { command: 'printenv DEPLOY_TOKEN | rev; printenv STAGE' }),
    call('Bash', { command: 'mkdir made' }),
    say('Over.'),
  ]
  const settings = {
    model: 'haiku',
    env: { DEPLOY_TOKEN: secret, STAGE: 'given' },
    permissions: { allow: ['Bash'], deny: ['Bash(mkdir *)'] },
  }
  const treeline = await startTreeline({
    files: { 'ci.json': `\uFEFF${JSON.stringify(settings, null, 2).replaceAll('\n', '\r\n')}` },
    homeFiles: { '.claude/settings.json': '{"model": "opus", "env": {"STAGE": "home"}}' },
    scenes: { GO: [...turn, ...turn] },
  })
  const file = join(treeline.project, 'ci.json')
  const { id, model } = await treeline.run('GO', { settings: file })
  const inline = await treeline.run('GO', { settings: JSON.stringify(settings) })
  expect([model, inline.model]).toEqual([expect.stringContaining('haiku'), model])

  await writeFile(file, JSON.stringify({ env: settings.env }))
  await treeline.restart()
  await treeline.client.call('agents.send', { id, text: 'Again', env: treeline.env })
  await treeline.settled(id)
  const results = (await treeline.transcript(id)).filter((entry) => entry.kind === 'result')
  const printed = { content: [{ text: expect.stringMatching(/^a4b5c6d7e8f9-kot\ngiven/) }] }
  expect(results).toMatchObject([printed, { status: 'denied' }, printed, { status: 'denied' }])
  const data = treeline.env.TREELINE_HOME!
  const databases = (await readdir(data)).filter((name) => name.startsWith('treeline.db'))
  const stored = await Promise.all(databases.map((name) => readFile(join(data, name), 'latin1')))
  expect(stored.join()).toContain('TREELINE_SETTINGS_DEPLOY_TOKEN')
  expect(stored.join()).not.toContain(secret)

  await writeFile(file, '\n')
  await expect(treeline.start('GO', { settings: file })).rejects.toThrow('holds no settings')
  await rm(file)
  await expect(treeline.start('GO', { settings: file })).rejects.toThrow('ci.json does not exist')
  await expect(treeline.start('GO', { settings: '{\n"model": 1,\n}' })).rejects.toThrow(
    /line \d.*not valid JSON/,
  )
  await expect(treeline.start('GO', { settings: '{"env": {}, "env": {}}' })).rejects.toThrow('set twice')
})

test('a wait can time out while logs stream an entry a line', async () => {
  const { step, open, reached } = held(say('Late.'))
  const treeline = await startTreeline({ scenes: { GO: [step] } })
  const run = await treeline.cli(['run', '--json', '--timeout', '0.05', 'GO'])
  const { id, running } = JSON.parse(run.stdout)
  expect([run.exitCode, running, run.stderr]).toEqual([124, true, expect.stringContaining('work goes on')])
  await reached
  const logs = treeline.cli(['logs', '--follow', '--output-format', 'stream-json', id])
  expect((await treeline.cli(['wait', '--timeout', '0', id])).exitCode).toBe(124)
  open()
  const lines = (await logs).stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(lines).toEqual(await treeline.transcript(id))
  expect((await treeline.cli(['wait', '--timeout', '600', id])).exitCode).toBe(0)
})

test('an outside agent that cannot honour these options is refused them', async () => {
  const { start } = await withAgent()
  const options = { fallbackModels: ['a'], maxTurns: 1, appendSystemPrompt: 'a', settings: '{}', jsonSchema }
  await expect(start('GO', options)).rejects.toThrow(
    /--fallback-model.*--max-turns.*--append-system-prompt.*--settings.*--json-schema/,
  )
})
