import { existsSync } from 'node:fs'
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { spawnTreeline, type TestTreeline } from '#testing/treeline'
import { finish, sh, stateOf, UNCOMMITTED, withWork } from '#testing/worktrees'
import { findProgram } from '../../bin/find-program.mjs'

const numRuns = Number(process.env.LANDING_RUNS ?? 1)
const seed = Number(process.env.LANDING_SEED ?? 1)

const TRACKED = ['a.txt', 'b.txt', 'c.txt', 'src/d.txt', 'src/e.txt']

/** Each leaves a token that is nowhere else, so that its loss shows. */
const EDITS = {
  change: (file, token) => `echo ${token} >> ${file}`,
  stage: (file, token) => `echo ${token} >> ${file}; git add ${file}`,
  stageAndReplace: (file, token) => `echo ${token}s > ${file}; git add ${file}; echo ${token} > ${file}`,
  commit: (file, token) => `echo ${token} >> ${file}; git add ${file}; git commit -qnm ${token} ${file}`,
  remove: (file) => `rm -f ${file}`,
  create: (_, token) => `echo ${token} > '${token} new'`,
  createCommitted: (_, token) =>
    `echo ${token} > ${token}; git add ${token}; git commit -qnm ${token} ${token}`,
  ignore: (file, token) => `mkdir -p notes; echo ${token}i | tee -a ${file}.local > notes/${token}.local`,
  breakCheck: (_, token) => `echo ${token} > broken`,
} satisfies Record<string, (file: string, token: string) => string>

const edits = (maxLength: number) =>
  fc.array(fc.tuple(fc.constantFrom(...Object.keys(EDITS)), fc.constantFrom(...TRACKED, 'new.txt')), {
    maxLength,
  })

/** The kill comes before or after the nth git command, or the nth step that writes. */
const kill = fc.oneof(
  fc.record({ counts: fc.constant('any'), nth: fc.integer({ min: 1, max: 200 }) }),
  fc.record({ counts: fc.constant('write'), nth: fc.integer({ min: 1, max: 16 }) }),
)

const scenario = fc.record({
  works: fc.array(fc.record({ edits: edits(4), place: fc.nat(), rest: fc.constantFrom('keep', 'discard') }), {
    minLength: 2,
    maxLength: 4,
  }),
  main: edits(3).map((all) => all.filter(([kind]) => kind !== 'breakCheck')),
  squash: fc.boolean(),
  hasCheck: fc.boolean(),
  hasHook: fc.boolean(),
  kills: fc.array(kill, { minLength: 1, maxLength: 2 }),
})

/** Puts a git on PATH that can stand still at any step, or halfway through a checkout, for a kill to come there. */
async function withFuse(treeline: TestTreeline) {
  const folder = join(treeline.root, 'fuse')
  const tick = (kind: string, victim: string) => `if [ -e ${folder}/${kind} ]; then echo >> ${folder}/ticks
    if [ $(wc -l < ${folder}/ticks) -ge $(cat ${folder}/${kind}) ] && rm ${folder}/${kind}; then
      echo ${victim} > ${folder}/pid; mv ${folder}/pid ${folder}/held; exec sleep 600; fi; fi 2>/dev/null`
  const ifWrites = `case " $* " in *" merge "*|*" update-ref "*|*" worktree add "*) ${tick('write', '$$')};; esac`
  const scripts = {
    git: `${ifWrites}; '${findProgram('git')}' "$@"; status=$?; ${ifWrites}; ${tick('any', '$$')}; exit $status`,
    smudge: `${tick('write', '-$(ps -o pgid= -p $$ | tr -d " ")')}; cat`,
  }
  await mkdir(folder)
  for (const [name, script] of Object.entries(scripts))
    await writeFile(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  await sh(treeline, `git config filter.fuse.smudge ${folder}/smudge`)
  treeline.env.PATH = `${folder}:${treeline.env.PATH}`

  /** Whether the kill came before `action` was over. As in a power cut, neither the supervisor nor git tidies up. */
  return async ({ counts, nth }, action: () => Promise<unknown>): Promise<boolean> => {
    await writeFile(join(folder, 'ticks'), '')
    await writeFile(join(folder, counts), String(nth))
    let isOver = false
    const ending = action().finally(() => (isOver = true))
    ending.catch(() => undefined)
    const held = join(folder, 'held')
    await expect.poll(() => isOver || existsSync(held), { timeout: 120_000 }).toBe(true)
    await rm(join(folder, counts), { force: true })
    if (isOver) return ending.then(() => false)
    await treeline.stop({ kill: true })
    process.kill(Number(await readFile(held, 'utf8')), 'SIGKILL')
    await rm(held)
    await treeline.restart()
    return true
  }
}

const IGNORED = 'find . -name "*.local" | sort | xargs grep -H .'
const EVERY_FILE = 'find . -type f | sort | xargs -d "\\n" grep -H .'

const tokensIn = (text: string) => text.match(/\btoken\w+/g) ?? []

test(
  'no edit, order or kill loses a commit, a change, or an untracked or ignored file',
  { timeout: numRuns * 180_000 },
  async () => {
    const tally: Record<string, number> = {}
    const count = (what: string) => (tally[what] = (tally[what] ?? 0) + 1)

    const property = fc.asyncProperty(scenario, async ({ works, main, squash, hasCheck, hasHook, kills }) => {
      const files = Object.fromEntries(TRACKED.map((file) => [file, `${file}\n`]))
      const treeline = await spawnTreeline({
        files: { ...files, '.gitignore': '*.local\n', '.gitattributes': '*.txt filter=fuse\n' },
      })
      try {
        const killDuring = await withFuse(treeline)
        let made = 0
        const scriptOf = (list) => list.map(([kind, file]) => EDITS[kind](file, `token${made++}`)).join('\n')
        const sessions = []
        for (const [index, work] of works.entries()) {
          const { id, cwd } = await withWork(
            treeline,
            `work${index}`,
            scriptOf([...work.edits, ['ignore', 'a.txt']]),
          )
          const [inFiles, inIndex] = [
            'git grep -h --untracked token || true',
            'git grep -h --cached token || true',
          ]
          const [state, head] = [await stateOf(treeline, cwd), await sh(treeline, 'git rev-parse HEAD', cwd)]
          const [tokens, staged] = [
            tokensIn(await sh(treeline, inFiles, cwd)),
            tokensIn(await sh(treeline, inIndex, cwd)),
          ]
          const ignored = await sh(treeline, IGNORED, cwd)
          sessions.push({ ...work, id, cwd, state, head, tokens, staged, ignored })
        }
        await sh(treeline, scriptOf(main))
        if (hasHook)
          await writeFile(join(treeline.project, '.git/hooks/pre-commit'), '#!/bin/sh\ngit status', {
            mode: 0o755,
          })
        const [mainHead, uncommitted] = [
          await sh(treeline, 'git rev-parse HEAD'),
          await sh(treeline, UNCOMMITTED),
        ]

        const ids = sessions.sort((a, b) => a.place - b.place).map(({ id }) => id)
        const start = () =>
          treeline.client.call('merges.start', { ids, squash, check: hasCheck ? '[ ! -e broken ]' : null })
        const results = () => Promise.all(ids.map((id) => treeline.client.call('merges.wait', { id })))
        // It is started once, and goes on by itself after each kill.
        for (const [index, each] of kills.entries()) {
          if (await killDuring(each, () => (index === 0 ? start().then(results) : results()))) count('kills')
        }

        for (const [index, { outcome, detail }] of (await results()).entries()) {
          const { id, cwd, state, tokens, rest } = sessions[index]!
          count(outcome)
          if (outcome === 'merged') {
            expect(tokensIn(await sh(treeline, 'git log -p --cc main')), detail).toEqual(
              expect.arrayContaining(tokens),
            )
            expect(existsSync(cwd), detail).toBe(false)
            continue
          }
          if (outcome === 'refused') expect(detail).toMatch(/uncommitted changes on main|would overwrite/)
          expect(await stateOf(treeline, cwd), detail).toBe(state)
          const putAway = () => finish(treeline, id, rest)
          if (await killDuring({ counts: 'write', nth: 1 + (kills[0]!.nth % 4) }, putAway)) count('kills')
          await putAway()
        }

        expect(await sh(treeline, UNCOMMITTED)).toBe(uncommitted)
        if (hasCheck) expect(await sh(treeline, 'git log --first-parent --format=%s main -- broken')).toBe('')
        await sh(treeline, `git merge-base --is-ancestor ${mainHead} main`)
        const [commits, stored] = [
          await sh(treeline, 'git rev-list --all'),
          await sh(treeline, 'git log --all -p --cc'),
        ]
        for (const { id, head, tokens, staged, ignored } of sessions) {
          const { outcome } = await treeline.client.call('changes.list', { id })
          expect(await sh(treeline, EVERY_FILE, outcome.ignored.folder)).toBe(ignored)
          expect(commits).toContain(head)
          expect(tokensIn(stored)).toEqual(expect.arrayContaining([...tokens, ...staged]))
        }
        const leftovers = 'ls -A .claude/worktrees; git worktree list | tail -n +2; find .git -name "*.lock"'
        await expect.poll(() => sh(treeline, leftovers)).toBe('.gitignore\n.ignored')
      } finally {
        await treeline.close()
      }
    })
    await fc.assert(property, { seed, numRuns, endOnFailure: true, unbiased: true })
    if (numRuns > 1) console.log(tally)
    expect(tally.kills).toBeGreaterThan(0)
    expect(tally.merged).toBeGreaterThan(0)
  },
)
