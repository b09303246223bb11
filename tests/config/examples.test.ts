import { existsSync } from 'node:fs'
import { mkdir, readFile, symlink, writeFile } from 'node:fs/promises'
import { delimiter, join } from 'node:path'
import { execa } from 'execa'
import { describe, expect, test } from 'vitest'
import { fileIn, resultsOf, systemOf, toolsOf } from '#testing/probes'
import { CHECKOUT } from '#testing/sandbox'
import type { TestTreeline } from '#testing/treeline'
import { startTreeline } from '#testing/vitest'
import { call, calls, say, type Script, type Step } from '../../electron/demo/script'
import { json, touch } from '#testing/cli'

type Pair = [string, Record<string, unknown>]

/** Runs the commands in an example's README as they are written, and checks that what they install loads cleanly. */
async function runExample(treeline: TestTreeline, name: string) {
  const readme = await readFile(join(CHECKOUT, 'examples', name, 'README.md'), 'utf8')
  const bin = join(treeline.root, 'bin')
  await mkdir(bin)
  await symlink(process.execPath, join(bin, 'node'))
  await symlink(join(CHECKOUT, 'bin/treeline.mjs'), join(bin, 'treeline'))
  await symlink(treeline.project, join(treeline.home, 'my-project'))
  const { exitCode, stdout, stderr } = await execa('bash', ['-ec', /```sh\n([^]*?)```/.exec(readme)![1]!], {
    cwd: CHECKOUT,
    env: { ...treeline.env, PATH: bin + delimiter + treeline.env.PATH },
    extendEnv: false,
    reject: false,
    stdin: 'ignore',
  })
  expect((await json(treeline, 'agents')).problems).toEqual([])
  const [session] = await treeline.client.call('sessions.list', {})
  return { exitCode, stdout, stderr, id: session!.id }
}

/** Each agent, known by words of its system prompt, plays its steps in turn. */
function cast(parts: Record<string, Step[]>): Script {
  return (turn) => {
    const steps = Object.entries(parts).find(([words]) =>
      systemOf(turn.request as never).includes(words),
    )?.[1]
    const step = steps?.shift() ?? say('Done.')
    return typeof step === 'function' ? step(turn) : step
  }
}

const requestsBy = (treeline: TestTreeline, words: string) =>
  treeline.model.requests.filter((request) => systemOf(request).includes(words))

test('the code reviewer reads the diff, and changes nothing even where a rule allows it', async () => {
  const treeline = await startTreeline({
    files: { 'sum.js': 'a + b\n' },
    homeFiles: { '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash'] } }) },
    scenes: { Review: [call('Bash', { command: 'git diff HEAD' }), touch, say('sum.js:1 subtracts.')] },
  })
  await writeFile(join(treeline.project, 'sum.js'), 'a - b\n')
  const { stdout, id } = await runExample(treeline, 'code-reviewer')

  expect(toolsOf(treeline.model.requests[0]!).sort()).toEqual(['Bash', 'Glob', 'Grep', 'Read'])
  expect(await resultsOf(treeline, id)).toEqual([
    ['ok', expect.stringContaining('+a - b')],
    ['denied', expect.stringMatching(/plan/i)],
  ])
  expect([stdout, fileIn(treeline, 'mark')]).toEqual(['sum.js:1 subtracts.', undefined])
})

describe('triage', () => {
  async function sort(transfer: Step, specialist: string) {
    const treeline = await startTreeline({
      files: { 'manual.md': 'Exports hold every row.' },
      script: cast({
        'You sort': [call('Read', { file_path: 'manual.md' }), transfer],
        [specialist]: [say('Mine.')],
      }),
    })
    const { exitCode, stdout, id } = await runExample(treeline, 'triage')
    expect([exitCode, stdout]).toEqual([0, 'Mine.'])
    const seen = JSON.stringify(requestsBy(treeline, specialist)[0]!.messages)
    return {
      tree: await treeline.tree(id),
      seen,
      log: join(treeline.home, 'triaged-bugs.jsonl'),
    }
  }

  test('hands a bug over with what it read, and logs it', async () => {
    const input = { severity: 'high', summary: 'A row is lost' }
    const { tree, seen, log } = await sort(call('transfer_to_bug-investigator', input), 'to its cause')
    expect(tree).toMatchObject([{ type: 'bug-investigator', model: expect.stringContaining('sonnet') }])
    expect(seen).toMatch(/drops the last row.*every row/)
    expect(JSON.parse(await readFile(log, 'utf8'))).toMatchObject({ input })
  })

  test('hands a question over without its tool calls', async () => {
    const { tree, seen, log } = await sort(call('transfer_to_support-writer', {}), 'short reply')
    expect([tree[0]!.type, existsSync(log)]).toEqual(['support-writer', false])
    expect(seen).toMatch(/^(?!.*every row).*drops the last row/)
  })
})

test('the translator calls an agent for each language and check, and keeps control', async () => {
  const translate: Step = ({ lastUserText }) =>
    say(JSON.parse(lastUserText).language === 'French' ? 'Bonjour' : '안녕')
  const treeline = await startTreeline({
    files: { 'README.md': 'Hello' },
    script: cast({
      'You have documents translated': [
        calls(...['French', 'Korean'].map((language): Pair => ['translate', { language, text: 'Hello' }])),
        ({ results }) => ({
          calls: ['fr', 'ko'].flatMap((code, index) => [
            { name: 'check_translation', input: { original: 'Hello', translation: results[index]!.text } },
            { name: 'Write', input: { file_path: `README.${code}.md`, content: results[index]!.text } },
          ]),
        }),
        say('Both are saved.'),
      ],
      'native technical writer': [translate, translate],
    }),
  })
  const { exitCode, stdout, id } = await runExample(treeline, 'translator')

  expect([exitCode, stdout]).toEqual([0, 'Both are saved.'])
  expect([fileIn(treeline, 'README.fr.md'), fileIn(treeline, 'README.ko.md')]).toEqual(['Bonjour', '안녕'])
  const translator = { kind: 'tool', type: 'passage-translator' }
  const checker = { kind: 'tool', type: 'translation-checker', model: expect.stringContaining('haiku') }
  expect(await treeline.tree(id)).toMatchObject([
    { type: 'translator' },
    translator,
    translator,
    checker,
    checker,
  ])
})

test("the review team's skeptic starts once it has both reviews, and the lead has the last word", async () => {
  const complete = (taskId: string): Pair => ['TaskUpdate', { taskId, status: 'completed' }]
  const review = (taskId: string, message: string) =>
    calls(['SendMessage', { to: 'skeptic', message }], complete(taskId))
  const reviewers = cast({
    'You are security': [review('1', 'An injection.')],
    'You are tests': [review('2', 'An untested branch.')],
  })
  let skepticKnew = ''
  const script: Script = (turn) => {
    const system = systemOf(turn.request as never)
    const history = JSON.stringify(turn.request.messages)
    if (system.includes('You are skeptic')) {
      if (skepticKnew) return say('The injection survived.')
      if (!history.includes('can start now')) return say('Waiting.')
      skepticKnew = history
      return calls(complete('3'))
    }
    if (!system.startsWith('You lead')) return reviewers(turn)
    if (history.includes('TaskCreate"'))
      return say(history.includes('injection survived') ? 'Hold.' : 'Waiting.')
    return calls(
      ['TaskCreate', { subject: 'Attack it', owner: 'security' }],
      ['TaskCreate', { subject: 'Find test gaps', owner: 'tests' }],
      ['TaskCreate', { subject: 'Refute them', owner: 'skeptic', blockedBy: [1, 2] }],
    )
  }
  const treeline = await startTreeline({ script })
  const { exitCode, stdout, id } = await runExample(treeline, 'review-team')

  expect([exitCode, stdout]).toEqual([0, 'Hold.'])
  expect(skepticKnew).toContain('An injection.')
  expect(skepticKnew).toContain('An untested branch.')
  expect(await json(treeline, 'team', id)).toMatchObject({
    members: ['review-lead', 'aspect-reviewer', 'aspect-reviewer', 'review-skeptic'].map((type) => ({
      type,
      permissionMode: 'plan',
    })),
    tasks: ['security', 'tests', 'skeptic'].map((owner) => ({ owner, status: 'completed' })),
  })
})

describe('the fallback script', () => {
  const fail = { error: { status: 400 } }

  test.each<[string, Step[], number, string, string[]]>([
    ['retries, then falls back', [fail, fail, say('Summary.')], 0, 'Summary.', ['opus', 'opus', 'sonnet']],
    ['fails when every attempt does', [fail, fail, fail], 1, '', ['opus', 'opus', 'sonnet']],
    ['leaves a session that needs the user', [touch], 3, '', ['opus']],
  ])('%s', async (_name, steps, exitCode, stdout, families) => {
    const treeline = await startTreeline({ script: cast({ '# Environment': steps }) })
    expect(await runExample(treeline, 'fallback')).toMatchObject({ exitCode, stdout })
    const sessions = await treeline.client.call('sessions.list', {})
    expect(sessions.toReversed().map(({ model }) => model.split('-')[1])).toEqual(families)
  })
})
