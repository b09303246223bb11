import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import {
  HOOK_SHAPES,
  payloadsByCall,
  payloadsIn,
  prepareScenario,
  SCENES,
  shapesOf,
} from '#testing/hook-scenario'
import { entriesOf, nextItem, resultsOf } from '#testing/probes'
import { startTreeline } from '#testing/vitest'
import { call, calls } from '../../electron/demo/script'

/** What Claude Code sends and Treeline does not, each with all that is under it. An empty label is any. */
const NOT_SENT = Object.entries({
  '': 'prompt_id effort context_window permission_suggestions mcp_server.source background_tasks session_crons',
  SessionStart:
    'context_tokens estimated_cache_write_usd prompt_cache_likely_expired seconds_since_last_response',
  'Read image': 'file.dimensions',
  'Grep files': 'totalFiles',
  'Grep content': 'totalLines',
  TaskUpdate: 'statusChange',
  'Agent background': 'canContinueAgent canReadOutputFile outputFile resolvedModel',
  Agent: `adviceNotes canContinueAgent harnessNoteCount harnessSectionHash harnessTailCount toolStats
    usage.cache_creation usage.fallback_credit usage.inference_geo usage.iterations usage.output_tokens_details
    usage.server_tool_use usage.service_tier usage.speed`,
}).flatMap(([label, names]) => names.split(/\s+/).map((name) => ({ label, name })))

test("hooks get Claude Code's shapes, as recorded from it", async () => {
  const treeline = await startTreeline({ scenes: SCENES })
  await prepareScenario(treeline)
  const { id } = await treeline.run('LEAD', { mcpConfigs: [join(treeline.project, 'mcp.json')] })
  await treeline.client.call('agents.send', { id, text: '/compact Briefly.' })
  await treeline.settled(id)

  const payloads = payloadsIn(treeline.home)
  const ours = shapesOf(payloads)
  const theirs: typeof ours = JSON.parse(readFileSync(HOOK_SHAPES, 'utf8')).shapes
  const differences = Object.entries(theirs).flatMap(([label, fields]) =>
    Object.entries(fields).flatMap(([path, type]) =>
      ours[label]?.[path] === type ? [] : [{ label, path, type, ours: ours[label]?.[path] }],
    ),
  )
  const excuseFor = ({ label, path, ours }: (typeof differences)[number]) => {
    const field = `${path}.`.replace(/^tool_response\.|\[\]/g, '')
    return NOT_SENT.find(
      (each) => !ours && ['', label].includes(each.label) && field.startsWith(`${each.name}.`),
    )
  }
  expect(differences.filter((each) => !excuseFor(each))).toEqual([])
  expect(new Set(differences.map(excuseFor))).toEqual(new Set(NOT_SENT))

  const at = (name: string) => join(treeline.project, name)
  const after = payloadsByCall(payloads)
  expect(after).toMatchObject({
    'Read text': {
      tool_input: { file_path: at('notes.txt') },
      tool_response: {
        file: { filePath: at('notes.txt'), content: 'one\ntwo\n', numLines: 3, totalLines: 3 },
        content: '1\tone\n2\ttwo',
      },
    },
    'Read part': { tool_response: { file: { content: 'const b = 2', startLine: 2, numLines: 1 } } },
    Edit: {
      tool_response: {
        filePath: at('notes.txt'),
        originalFile: 'one\ntwo\n',
        structuredPatch: [{ lines: [' one', '-two', '+three'] }],
      },
    },
    'Write again': { tool_response: { type: 'update', filePath: at('new.txt'), content: 'newer\n' } },
    Bash: { tool_response: { stdout: 'out\nerr', stderr: '' } },
    'Bash failing': { error: 'Exit code 3\nout' },
    Glob: { tool_input: { path: at('src') }, tool_response: { filenames: ['src/a.ts'] } },
    'Grep count': { tool_response: { content: 'src/a.ts:3', numMatches: 3 } },
    'MCP text': { tool_response: [{ type: 'text', text: 'Echo: hello' }] },
    Agent: { tool_response: { status: 'completed', toolsUsed: ['Bash'], totalToolUseCount: 1 } },
    TaskCreate: { tool_response: { task: { id: '1', subject: 'Check' } } },
  })
  expect(JSON.stringify(await treeline.transcript(id))).not.toContain('originalFile')
})

test('a hook that blanks a secret in the response keeps it from the model and the saved output', async () => {
  const blank = `const { tool_response } = JSON.parse(require('fs').readFileSync(0))
    const updatedToolOutput = JSON.parse(JSON.stringify(tool_response).replaceAll('hunter2', '***'))
    console.log(JSON.stringify({ hookSpecificOutput: { updatedToolOutput } }))`
  const hooks = { PostToolUse: [{ hooks: [{ command: process.execPath, args: ['-e', blank] }] }] }
  const treeline = await startTreeline({
    homeFiles: { '.claude/settings.json': JSON.stringify({ hooks }) },
    files: { 'app/keys': 'a\nkey=hunter2\n', 'app/CLAUDE.md': 'Be brief.' },
    scenes: {
      GO: [
        call('Read', { file_path: 'app/keys' }),
        call('Grep', { pattern: 'key=', output_mode: 'content' }),
        calls(['Bash', { command: 'cat app/keys' }], ['Bash', { command: 'true' }]),
        call('Bash', { command: 'seq 9000; cat app/keys; seq 9000' }),
      ],
    },
  })
  const { id } = await treeline.run('GO', { permissionMode: 'bypassPermissions' })
  const texts = (await resultsOf(treeline, id)).map(([, text]) => text)
  expect(texts).toEqual([
    expect.stringMatching(/^1\ta\n2\tkey=\*\*\*\n\n[^]*Be brief/),
    'app/keys:2:key=***',
    'a\nkey=***',
    '[No output]',
    expect.stringMatching(/^1\n[^]*left out[^]*\n9000$/),
  ])
  expect(readFileSync(/is in (\S+);/.exec(texts[4]!)![1]!, 'utf8')).toContain('key=***')
})

test('a denial in the wrong place blocks, and the user is warned once', async () => {
  const hooks = { PreToolUse: [{ hooks: [{ command: `echo '{"permissionDecision":"deny"}'` }] }] }
  const list = call('Bash', { command: 'ls' })
  const treeline = await startTreeline({
    homeFiles: { '.claude/settings.json': JSON.stringify({ hooks }) },
    scenes: { GO: [list, list] },
  })
  const { id } = await treeline.run('GO')
  expect((await resultsOf(treeline, id)).map(([status]) => status)).toEqual(['denied', 'denied'])
  expect(await entriesOf(treeline, id, 'notice')).toMatchObject([
    { level: 'warning', text: expect.stringMatching(/settings\.json.*belongs in hookSpecificOutput/) },
  ])
})

test("a hook that changes nothing leaves another's change, and a change that is lost is flagged", async () => {
  const blanking = (word: string) => ({
    command: `${process.execPath} -p "JSON.stringify({ hookSpecificOutput: { updatedToolOutput:
      JSON.parse(fs.readFileSync(0, 'utf8').replaceAll('${word}', '***')).tool_response } })"`,
  })
  const hooks = { PostToolUse: [{ hooks: [blanking('hunter2'), blanking('swordfish')] }] }
  const echo = (words: string) => call('Bash', { command: `echo ${words}` })
  const treeline = await startTreeline({
    homeFiles: { '.claude/settings.json': JSON.stringify({ hooks }) },
    scenes: { ONE: [echo('hunter2')], BOTH: [echo('hunter2 swordfish')] },
  })
  const [one, both] = await Promise.all([treeline.run('ONE'), treeline.run('BOTH')])
  expect(await resultsOf(treeline, one.id)).toEqual([['ok', '***']])
  expect(await entriesOf(treeline, one.id, 'notice')).toEqual([])
  expect(await entriesOf(treeline, both.id, 'notice')).toMatchObject([
    { level: 'warning', text: expect.stringContaining('Its change is lost') },
  ])
})

test("hooks get the user's answers by question", async () => {
  const options = ['Red', 'Blue'].map((label) => ({ label, description: '' }))
  const questions = ['Door?', 'Roof?'].map((question) => ({ question, header: '', options }))
  const hooks = { PostToolUse: [{ hooks: [{ command: 'cat > "$HOME/payloads.jsonl"' }] }] }
  const treeline = await startTreeline({
    homeFiles: { '.claude/settings.json': JSON.stringify({ hooks }) },
    scenes: { GO: [call('AskUserQuestion', { questions })] },
  })
  const { id } = await treeline.run('GO')
  const item = await nextItem(treeline, 'question')
  await treeline.client.call('inbox.answer', { id: item.id, answers: ['Red', 'Tiles,\nplease'] })
  await treeline.settled(id)
  expect(payloadsIn(treeline.home)).toMatchObject([
    { tool_response: { questions, answers: { 'Door?': 'Red', 'Roof?': 'Tiles,\nplease' } } },
  ])
})
