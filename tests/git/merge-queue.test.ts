import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { json } from '#testing/cli'
import { forever, heard, pidIn } from '#testing/probes'
import { startScriptedAgent, startTreeline } from '#testing/vitest'
import { bypass, finish, merge, sh, stateOf, UNCOMMITTED, withWork } from '#testing/worktrees'
import { call, say } from '../../electron/demo/script'
import { isAlive } from '../../electron/platform/processes/process-table'

const settingsWith = (worktree: object) => ({ '.claude/settings.json': JSON.stringify({ worktree }) })

test('the command line lands each on top of the last, and passes over a conflict and a failed check', async () => {
  const treeline = await startTreeline({
    files: { 'a.txt': 'a\n', 'mine.txt': 'mine\n', '.gitignore': 'node_modules/\n' },
  })
  const install = 'mkdir node_modules; echo tool > node_modules/tool'
  const one = await withWork(treeline, 'one', `${install}; echo one > a.txt; touch left`)
  const clash = await withWork(treeline, 'clash', 'echo clash > a.txt')
  const broken = await withWork(treeline, 'broken', `${install}; touch right; git add right`)
  const last = await withWork(treeline, 'last', `${install}; touch last`)
  await sh(
    treeline,
    'echo staged >> mine.txt; git add mine.txt; echo unstaged >> mine.txt; echo new > new.txt',
  )
  const untouched = () =>
    Promise.all([sh(treeline, UNCOMMITTED), stateOf(treeline, clash.cwd), stateOf(treeline, broken.cwd)])
  const before = await untouched()

  // Each of `left` and `right` passes alone.
  const check = `grep tool node_modules/tool && echo "key=$ANTHROPIC_API_KEY." $(cat mine.txt) && echo spoilt > node_modules/tool &&
    [ ! -e left -o ! -e right ] && git rev-parse HEAD >> '${treeline.root}/checked'`
  const ids = [one, clash, broken, last].map(({ id }) => id)
  const { exitCode, stdout, stderr } = await treeline.cli(['merge', ...ids, '--check', check, '--json'])
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([
    3,
    [
      { sessionId: one.id, outcome: 'merged' },
      { sessionId: clash.id, outcome: 'conflict', detail: 'The work conflicts with main in a.txt.' },
      {
        sessionId: broken.id,
        outcome: 'check-failed',
        detail: expect.stringMatching(/code 1\.\ntool\nkey=\. mine$/),
      },
      { sessionId: last.id, outcome: 'merged' },
    ],
  ])
  expect(stderr).toContain(`treeline fix ${clash.id.slice(0, 8)}`)
  expect(await sh(treeline, 'cat ../checked')).toBe(await sh(treeline, 'git rev-parse main^ main'))
  expect(await untouched()).toEqual(before)
  expect(await sh(treeline, 'cat node_modules/tool; ls -A ..', broken.cwd)).toBe(
    'tool\n.gitignore\n.ignored\nbroken\nclash',
  )

  expect(await json(treeline, 'keep', clash.id)).toMatchObject({ branch: 'worktree-clash' })
  expect((await treeline.cli(['discard', broken.id])).stderr).toContain('Add --yes')
  const { ref } = await json(treeline, 'discard', broken.id, '--yes')
  expect(await sh(treeline, `git diff --name-only main...${ref}`)).toBe('right')
  await expect(finish(treeline, broken.id, 'keep')).rejects.toThrow(`is gone. Discarded, and saved as ${ref}`)
})

test("the check runs the result's code, though installed files name the worktree", async () => {
  const treeline = await startTreeline({ files: { 'code.txt': 'old\n', '.gitignore': 'env/\n' } })
  const install = `mkdir env; ln -s "$PWD/code.txt" env/link; echo "cat '$PWD/code.txt'; echo '$PWD-2'" > env/run; chmod 555 env/run`
  const job = await withWork(treeline, 'job', `${install}; touch work`)
  await sh(treeline, 'echo new > code.txt; git commit -qam New')
  const [result] = await merge(treeline, [job], { check: 'cat env/link; env/run; false' })
  expect(result!.detail.split('\n').slice(1)).toEqual(['new', 'new', `${job.cwd}-2`])
  expect(await sh(treeline, 'cat env/link', job.cwd)).toBe('old')
})

test('waiting entries are reordered, cancelled or deleted, and work goes back to its base', async () => {
  const treeline = await startTreeline()
  const { client, root } = treeline
  await sh(treeline, 'git branch release; git update-ref refs/remotes/origin/release release')
  const { id: firstId } = await json(treeline, 'run', '--base', 'origin/release', 'first')
  const first = await treeline.settled(firstId)
  await sh(treeline, 'touch first', first.cwd)
  const rest = []
  for (const name of ['deleted', 'cancelled', 'later', 'sooner'])
    rest.push(await withWork(treeline, name, `touch ${name}`, { base: 'release' }))
  const [deleted, cancelled, later, sooner] = rest
  await sh(treeline, 'mkfifo ../gate')
  const ids = [first, ...rest].map(({ id }) => id)
  await client.call('merges.start', { ids, squash: true, check: `[ -e sooner ] || cat '${root}/gate'` })

  await client.call('sessions.delete', { id: deleted.id })
  expect(await json(treeline, 'merge', '--cancel', cancelled.id)).toMatchObject([
    { outcome: 'refused', detail: 'The merge was cancelled.' },
  ])
  const waited = json(treeline, 'merge', '--reorder', first.id, later.id)
  const positionOf = async ({ id }) => (await client.call('agents.get', { id })).merge!.position
  await expect.poll(() => positionOf(later)).toBeGreaterThan(await positionOf(sooner))
  await sh(treeline, 'echo go > ../gate')
  expect(await waited).toMatchObject([{ outcome: 'merged' }, { outcome: 'merged' }])
  expect(await sh(treeline, 'git log --reverse --format=%s main..release')).toBe('first\nsooner\nlater')
  expect(await sh(treeline, 'cd .claude/worktrees; ls deleted/deleted cancelled/cancelled | wc -l')).toMatch(
    '2',
  )
})

test("the project's check waits for trust, comes from the main checkout, is set up afresh and has a time limit", async () => {
  const checkCommand = 'cat .env built; ls stale; seq 100000; [ ! -e slow ] || sleep 600; [ -e good ]'
  const treeline = await startTreeline({
    files: {
      ...settingsWith({ checkCommand, setupCommand: 'echo built > built' }),
      '.gitignore': '.env\nbuilt\nstale\n',
      '.worktreeinclude': '.env\n',
      '.env': 'env\n',
    },
  })
  const { client, project } = treeline
  const job = await withWork(treeline, 'job', `touch stale; echo '{}' > .claude/settings.json`)
  expect(await merge(treeline, [job])).toMatchObject([
    { outcome: 'refused', detail: expect.stringContaining('waits for trust') },
  ])
  await client.call('folders.trust', { path: project })
  await expect(finish(treeline, job.id, 'merge')).rejects.toThrow(
    /^Nothing was changed.*code 1.*\n100000\n$/s,
  )
  expect(await client.call('merges.output', { id: job.id })).toHaveLength(20_000)
  expect(
    await client.call('worktrees.check', { id: job.id, check: 'cat .env built; [ ! -e stale ]' }),
  ).toMatchObject({
    passed: true,
    output: 'env\nbuilt\n',
  })

  await sh(
    treeline,
    `echo '{"worktree": {"checkCommand": "sleep 600", "checkTimeoutSeconds": 0.1}}' > .claude/settings.local.json`,
  )
  expect((await merge(treeline, [job]))[0]!.detail).toContain('was ended after 0.1 s')
  await sh(treeline, 'echo , >> .claude/settings.local.json')
  expect((await merge(treeline, [job]))[0]!.detail).toContain('settings.local.json, which cannot be read')
  expect(await merge(treeline, [job], { check: null })).toMatchObject([{ outcome: 'merged' }])
})

test('a check holds up no other git work, ends on a cancel or a restart, and runs again if anything moved', async () => {
  const treeline = await startTreeline()
  const { root } = treeline
  const [first, second] = [
    await withWork(treeline, 'first', 'touch first'),
    await withWork(treeline, 'second', 'touch second'),
  ]
  const check = `echo $(ls) | tee -a '${root}/seen'; [ -e '${root}/go' ] || { ${forever(`'${root}/pid'`)}; }`
  const nextCheck = async () => {
    await expect.poll(() => existsSync(join(root, 'pid'))).toBe(true)
    const pid = await pidIn(treeline, '../pid')
    await sh(treeline, 'rm ../pid')
    return pid
  }
  await treeline.client.call('merges.start', { ids: [first.id, second.id], check })
  const cancelled = await nextCheck()
  await expect.poll(() => treeline.client.call('merges.output', { id: first.id })).toContain('first')
  await finish(treeline, (await withWork(treeline, 'other', 'touch other')).id, 'discard')
  await expect(merge(treeline, [second], { squash: true })).rejects.toThrow('in the merge queue already')
  await treeline.client.call('merges.cancel', { id: first.id })
  expect(isAlive(cancelled)).toBe(false)

  const interrupted = await nextCheck()
  await treeline.restart()
  expect(isAlive(interrupted)).toBe(false)
  const beforeCommit = await nextCheck()
  await sh(treeline, 'touch theirs; git add theirs; git commit -qm Theirs')
  process.kill(beforeCommit)
  const beforeEdit = await nextCheck()
  await sh(treeline, `touch late '${root}/go'`, second.cwd)
  process.kill(beforeEdit)
  const results = await Promise.all(
    [first, second].map(({ id }) => treeline.client.call('merges.wait', { id })),
  )
  expect(results).toMatchObject([
    { outcome: 'refused', detail: 'The merge was cancelled.' },
    { outcome: 'merged' },
  ])
  expect(await sh(treeline, 'tail -1 ../seen')).toBe(await sh(treeline, 'echo $(ls)'))
  expect(await sh(treeline, 'ls late second theirs; ls -A .claude/worktrees')).toBe(
    'late\nsecond\ntheirs\n.gitignore\nfirst',
  )
})

test('an agent that can only edit files fixes a conflict and a failed check, and no marker lands', async () => {
  const prompts: string[] = []
  const edits = ['true', 'echo more >> a.txt', 'echo both > a.txt', 'rm bad']
  const agent = await startScriptedAgent({
    turns: {
      'The user': async (session, prompt) => {
        if (prompts.push(prompt) <= edits.length) await sh(treeline, edits[prompts.length - 1]!, job.cwd)
        await session.say('Done.')
      },
    },
  })
  const treeline = await startTreeline({
    files: { 'a.txt': 'a\n' },
    settings: { runtimes: { scripted: agent.runtime } },
  })
  const job = await withWork(treeline, 'job', 'echo mine > a.txt; touch bad', { runtime: 'scripted' })
  const { id } = job
  await sh(treeline, 'echo theirs > a.txt; git commit -qam Theirs')
  await merge(treeline, [job], { check: '! ls bad' })
  const fix = async () => {
    await treeline.client.call('merges.fix', { id })
    const { outcome, detail } = await treeline.client.call('merges.wait', { id })
    return `${outcome}: ${detail}`
  }
  expect(await fix()).toBe('conflict: The worktree has unresolved conflicts in a.txt.')
  expect(prompts[0]).toContain('It left conflicts in a.txt')
  expect(await fix()).toBe('conflict: Conflict markers are left in a.txt.')
  expect(await fix()).toMatch(/^check-failed/)
  expect(await json(treeline, 'fix', id)).toMatchObject([{ outcome: 'merged' }])
  expect(prompts[3]).toMatch(/exit code 1.*The output ended with:\n\nbad/s)
  expect(await sh(treeline, 'cat a.txt; git status -s')).toBe('both')
  await expect(fix()).rejects.toThrow('No merge of this work has failed')

  await treeline.client.call('agents.send', { id, text: 'Go on' })
  await treeline.settled(id)
  expect(prompts[4]).toContain('merged your work into main')
})

test('a running command is named and can be stopped, and the resumed agent is told once', async () => {
  const server = call('Bash', { command: 'tail -f /dev/null', run_in_background: true })
  const treeline = await startTreeline({
    scenes: { job: [server, say('Serving.'), say('One.'), say('Two.'), say('Three.')] },
  })
  const job = await withWork(treeline, 'job', 'touch work', bypass)
  const resume = async () => {
    await treeline.client.call('agents.send', { id: job.id, text: 'Go on' })
    await treeline.settled(job.id)
    return heard(treeline, 'job')
  }
  expect((await merge(treeline, [job]))[0]!.detail).toContain('running in this worktree: tail -f /dev/null.')
  expect(await merge(treeline, [job], { stopCommands: true })).toMatchObject([{ outcome: 'merged' }])
  expect(await treeline.client.call('sessions.get', { id: job.id })).toMatchObject({ running: false })
  expect(await resume()).toContain('merged your work into main')
  expect(await resume()).toBe('Go on')
  expect((await treeline.tree(job.id))[0]!.merge).toBeUndefined()
  await finish(treeline, job.id, 'discard')
  expect(await resume()).toContain('discarded your work')
})
