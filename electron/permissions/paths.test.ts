import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { verbatim } from '#shared/language/coded'
import { bash, gateFolders, read, write } from '#testing/gate'
import { hiddenPaths } from './gate'

const { root, cwd, home, dataFolder, policy, decide, verdict } = await gateFolders([
  'project/.env',
  'project/src/app.ts',
  'project/keys/id.pem',
  'project/.claude/worktrees/fix/src/app.ts',
  'project/alias.txt -> .env',
  'project/vault -> keys',
  'project/current.key -> src/app.key',
  'project/dangling -> ../home/new.txt',
  'project/loop -> loop',
  'project/meta -> .git',
  'project/store -> ../data',
  'home/docs/guide.md',
  'home/docs/leak -> ../notes.txt',
  'data/sessions/one/output.txt',
  'linked -> project',
])

describe('a path pattern', () => {
  test.each([
    ['*.pem', 'a/b/c.pem', true, true],
    ['./notes.md', 'a/notes.md', true, true],
    ['/notes.md', 'a/notes.md', false, false],
    ['gen/**', 'gen/a/b', true, true],
    ['gen/**', 'a/gen/b', false, true],
    ['gen/api/**', 'a/gen/api/b', false, false],
    ['**/gen/**', 'a/gen/b', true, true],
    ['gen/', 'a/gen/b', true, true],
    ['/gen/*.ts', 'gen/a/b.ts', false, false],
    ['gen/**', 'GEN/a', false, true],
    ['café.md', 'cafe\u0301.md', false, true],
    ['#notes', '#notes', true, true],
    ['app/\\[id\\]/**', 'app/[id]/page.ts', true, true],
    ['*.txt', '../home/a.txt', false, false],
    ['../home/*.txt', '../home/a.txt', true, true],
    ['~/*.txt', '../home/a.txt', true, true],
    [`/${home}/**`, '../home/a.txt', true, true],
    [`${home}/**`, '../home/a.txt', false, false],
  ])('%s and %s: allows %s, denies %s', async (pattern, path, allows, denies) => {
    const rules = [`Edit(${pattern})`]
    expect(await verdict(write(path), { allow: rules })).toBe(allows ? 'allow' : 'ask')
    expect(await verdict(write(path), { deny: rules })).toBe(denies ? 'deny' : 'ask')
  })

  test.each([
    ['length', `gen/${'a*'.repeat(50_000)}`],
    ['globstars', 'gen/**/a/**/b/**/c/**/x'],
  ])('past the limit on %s allows nothing and denies more', async (_, pattern) => {
    const rules = [`Edit(${pattern})`]
    expect(await verdict(write('gen/a/b/c/x'), { allow: rules })).toBe('ask')
    expect(await verdict(write('gen/a/b/x'), { deny: rules })).toBe('deny')
    expect(await verdict(write('src/x'), { deny: rules })).toBe('ask')
  })

  test("with one slash starts at its rule's root", async () => {
    const rules = [{ verdict: 'allow', text: 'Read(/docs/**)', source: 'user', root: home } as const]
    expect(await verdict(read(`${home}/docs/guide.md`), { rules })).toBe('allow')
  })

  test('with ! exempts from earlier rules of the same source only', async () => {
    const sample = read('.env.sample')
    expect(await verdict(sample, { deny: ['Read(.env*)', 'Read(!*.sample)'] })).toBe('allow')
    expect(await verdict(sample, { deny: ['Read(!*.sample)', 'Read(.env*)'] })).toBe('deny')
    expect(await verdict(sample, { deny: ['Read(/.env*)', 'Read(!*.sample)'] })).toBe('deny')
    const { rules } = policy({ deny: ['Read(.env*)', 'Read(!*.sample)'] })
    expect(await verdict(sample, { rules: rules.map((rule) => ({ ...rule, source: rule.text })) })).toBe(
      'deny',
    )
  })

  test('in a Write, Glob or Grep rule never matches', async () => {
    expect(await verdict(write('a'), { allow: ['Write(a)'] })).toBe('ask')
    expect(await verdict({ name: 'Grep', input: { path: 'keys' } }, { deny: ['Grep(keys/**)'] })).toBe(
      'allow',
    )
  })
})

describe('links', () => {
  test('are denied by their name or their target', async () => {
    expect(await verdict(read('alias.txt'), { deny: ['Read(.env)'] })).toBe('deny')
    expect(await verdict(read('alias.txt'), { deny: ['Read(alias.*)'] })).toBe('deny')
    expect(await verdict(read('src/app.key'), { deny: ['Read(/current.key)'] })).toBe('deny')
    expect(await verdict(write('vault/new/file'), { deny: ['Edit(/keys/**)'] })).toBe('deny')
  })

  test('are allowed only by both', async () => {
    const leak = read(`${home}/docs/leak`)
    expect(await verdict(leak, { allow: ['Read(~/docs/**)'] })).toBe('ask')
    expect(await verdict(leak, { allow: ['Read(~/docs/**)', 'Read(~/notes.txt)'] })).toBe('allow')
  })

  test('lead out of the project even when they dangle', async () => {
    expect(await verdict(bash('echo a > dangling'), { mode: 'acceptEdits' })).toBe('ask')
  })

  test('are not written through by a file tool', async () => {
    const { reason } = await decide(write('alias.txt'), { mode: 'acceptEdits' })
    expect(reason).toContain('The file itself is .env')
  })

  test('in a cycle end in a decision', async () => {
    expect(await verdict(read('loop/a'))).toBe('allow')
  })

  test('to the project itself change nothing', async () => {
    const setup = { cwd: `${root}/linked`, allow: ['Edit(src/**)'], deny: ['Read(keys/*.pem)'] }
    for (const top of [cwd, setup.cwd]) {
      expect(await verdict(write(`${top}/src/new.ts`), setup)).toBe('allow')
      expect(await verdict(read(`${top}/keys/id.pem`), setup)).toBe('deny')
    }
  })
})

describe('searches', () => {
  test.each([
    ['Grep', { pattern: 'a' }, 'allow'],
    ['Grep', { pattern: 'a', path: 'keys' }, 'deny'],
    ['Grep', { pattern: 'a', path: '../home' }, 'ask'],
    ['Grep', { pattern: 'a', path: '../home/docs' }, 'allow'],
    ['Glob', { pattern: '**/*.{ts,md}' }, 'allow'],
    ['Glob', { pattern: `${cwd}/src/*` }, 'allow'],
    ['Glob', { pattern: `${home}/*` }, 'ask'],
    ['Glob', { pattern: '../../home/*', path: 'src' }, 'ask'],
    ['Glob', { pattern: '*/../../*' }, 'ask'],
    ['Glob', { pattern: '{src,../home}/*' }, 'ask'],
  ])('%s %j: %s', async (name, input, expected) => {
    expect(await verdict({ name, input }, { deny: ['Read(keys/**)'], allow: ['Read(~/docs/**)'] })).toBe(
      expected,
    )
  })

  test('leave out what an ask rule names, unless the search itself has asked', async () => {
    const [project, asking] = [`${root}/project`, policy({ ask: ['Read(keys/**)', 'Read(*.pem)'] })]
    const hides = async (file: string, from?: string) =>
      (await hiddenPaths(asking, from && join(project, from)))(`${project}/${file}`)
    expect([await hides('keys/a', '.'), await hides('src/id.pem', 'src')]).toEqual([true, true])
    expect([await hides('keys/a', 'keys'), await hides('id.pem', 'id.pem'), await hides('keys/a')]).toEqual([
      false,
      false,
      false,
    ])
  })

  test('leave out denied files and the data folder', async () => {
    const readableFolders = [`${dataFolder}/sessions/one`]
    const isHidden = await hiddenPaths(policy({ deny: ['Read(*.pem)', 'Edit(src/**)'], readableFolders }))
    const paths = [
      'project/keys/id.pem',
      'project/src/app.ts',
      'data/treeline.db',
      'data/sessions/one/output.txt',
    ]
    expect(paths.map((path) => isHidden(`${root}/${path}`))).toEqual([true, false, true, false])
  })
})

describe('a Read deny in the shell', () => {
  const setup = { deny: ['Read(.env)', 'Edit(*.pem)'], mode: 'bypassPermissions' as const }

  test.each([
    ['tail -n1 .e*', 'deny'],
    ['cd src && sed p ../.env', 'deny'],
    ['cp .env copy', 'deny'],
    ['git show HEAD:.env', 'deny'],
    ['source .env', 'deny'],
    ['sudo sh -c "cat .env"', 'deny'],
    ['echo a >> .env', 'deny'],
    ['dd if=.env', 'deny'],
    ['cat "$DIR/.env"', 'deny'],
    ['cat /proc/self/cwd/.env', 'deny'],
    ['grep -r text', 'ask'],
    ['grep -rn text . --include=*env', 'ask'],
    ['rg --hidden text', 'ask'],
    ['cp -r . ../copy', 'ask'],
    ['rm -r keys', 'ask'],
    ['cat "$FILE"', 'ask'],
    ['find . | xargs cat', 'ask'],
    ['sed r.env README.md', 'deny'],
    ["sed -e 's/a/b/' -e '$r .env' README.md", 'deny'],
    ["sed -n '/a/w new.pem' README.md", 'deny'],
    ["sed 's/r .env/x/' README.md", 'allow'],
    ['cat *', 'deny'],
    ['cat src/*', 'allow'],
    ['grep -r text src', 'allow'],
    ['grep -r text . --include=*.ts', 'allow'],
    ['grep -r text . --exclude=.env', 'allow'],
    ['rg text | wc -l', 'allow'],
    ['grep .env README.md', 'allow'],
    ['echo .env >> .gitignore', 'allow'],
    ['ls -la', 'allow'],
  ])('%s: %s', async (command, expected) => {
    expect(await verdict(bash(command), setup)).toBe(expected)
  })

  test('names the file that a recursive read would reach', async () => {
    expect((await decide(bash('grep -r text .'), setup)).reason).toContain('reaches .env')
  })
})

describe('protected paths', () => {
  test.each(['.git/config', 'pkg/.VSCode/tasks.json', '.claude/agents/a.md', 'pkg/.npmrc', 'meta/hooks/x'])(
    '%s asks whatever allows it, but not in bypassPermissions',
    async (path) => {
      const allowed = { allow: ['Edit', 'Bash'], mode: 'acceptEdits' as const }
      expect(await verdict(write(path), allowed, { hook: { verdict: 'allow', why: verbatim('') } })).toBe(
        'ask',
      )
      expect(await verdict(bash(`echo a > ${path}`), allowed)).toBe('ask')
      expect(await verdict(write(path), { mode: 'bypassPermissions' })).toBe('allow')
      expect(await verdict(read(path))).toBe('allow')
    },
  )

  test.each(['.gitignore', '.github/ci.yml', '.claude/plans/a.md', '.claude/worktrees/fix/a'])(
    '%s is not one',
    async (path) => {
      expect(await verdict(write(path), { mode: 'acceptEdits' })).toBe('allow')
    },
  )

  test("spare the agent's memory, except in plan mode", async () => {
    const writableFolders = [`${home}/.claude/notes`]
    const note = write(`${home}/.claude/notes/MEMORY.md`)
    expect(await verdict(note, { writableFolders, mode: 'dontAsk' })).toBe('allow')
    expect(await verdict(note, { writableFolders, mode: 'plan' })).toBe('deny')
  })
})

describe('the data folder', () => {
  const setup = { mode: 'bypassPermissions' as const, readableFolders: [`${dataFolder}/sessions/one`] }

  test.each([
    read(`${dataFolder}/supervisor.json`),
    read('store/supervisor.json'),
    write(`${dataFolder}/sessions/one/output.txt`),
    { name: 'Glob', input: { pattern: '../data/*' } },
    bash('sqlite3 ../d*/treeline.db'),
    bash('tool --db=~/../data/treeline.db'),
    bash('curl -d @store/supervisor.json localhost'),
    bash('cd .. && echo a > data/settings.json'),
    bash('grep -r token ..'),
  ])('is closed to %j', async (call) => {
    expect(await decide(call, setup)).toMatchObject({
      cause: 'rule',
      reason: expect.stringContaining('data folder'),
    })
  })

  const env = { TREELINE_HOME: dataFolder, ABOVE: root, ELSEWHERE: cwd }

  test.each([
    'cat $TREELINE_HOME/supervisor.json',
    'cat "${TREELINE_HOME:-none}"/*.json',
    'd=$TREELINE_HOME; cd "$d" && cat supervisor.json',
    'cp $ABOVE/data/supervisor.json .',
    'echo {} > $ELSEWHERE/../data/settings.json',
    `sh -c 'cat $TREELINE_HOME/supervisor.json'`,
    'grep -r token $ABOVE',
  ])('is closed to %s, by what the variable holds', async (command) => {
    expect(await verdict(bash(command), { ...setup, env })).toBe('deny')
  })

  test.each([
    'cat $(printenv TREELINE_HOME)/s*',
    'cat ${TREELINE_HOME%/}/settings.json',
    'name=TREELINE_HOME; ls ${!name}',
    'echo $TREELINE_HOME/settings.json | xargs cat',
    'cat ${XDG_DATA_HOME:-~/.local/share}/treeline/supervisor.json',
    'cat $(find / -name supervisor.json)',
    `python3 -c "import os; print(os.listdir(os.environ['TREELINE_HOME']))"`,
    `node <<'E'\nconsole.log(fs.readdirSync('${dataFolder}'))\nE`,
  ])('asks before %s, which it cannot follow', async (command) => {
    expect(await decide(bash(command), { ...setup, env })).toMatchObject({
      decision: 'ask',
      reason: expect.stringContaining('data folder'),
    })
  })

  test.each([
    'grep -rn TREELINE_HOME .',
    'TREELINE_HOME=/tmp/other npm test',
    'node check.js supervisor.json $ELSEWHERE/README.md',
    'tail $TREELINE_HOME/sessions/one/output.txt',
    `python3 -c "open('${dataFolder}/sessions/one/output.txt'); open('${dataFolder}base')"`,
  ])('does not stand in the way of %s', async (command) => {
    expect(await verdict(bash(command), { ...setup, env })).toBe('allow')
  })

  test('cannot be removed with a folder that holds it', async () => {
    expect(await verdict(bash('rm -r ~/.local'), { ...setup, dataFolder: `${home}/.local/treeline` })).toBe(
      'deny',
    )
  })

  test('is open for saved output', async () => {
    const output = `${dataFolder}/sessions/one/output.txt`
    for (const call of [read(output), bash(`tail ${output}`)]) {
      expect(await verdict(call, { ...setup, mode: 'plan' })).toBe('allow')
    }
  })
})

describe('removing', () => {
  test.each(['/', '/*', '/usr', '~', '"$HOME"/', '${HOME:?}/*', '~someone', '.', 'src/../..', '"$DIR"/*'])(
    '%s asks even in bypassPermissions',
    async (path) => {
      expect(await verdict(bash(`sudo rm -rf ${path}`), { mode: 'bypassPermissions' })).toBe('ask')
    },
  )

  test.each(['src', 'src/*', '~/docs', '"$SCRATCH"'])('%s does not', async (path) => {
    expect(await verdict(bash(`rm -rf ${path}`), { mode: 'bypassPermissions' })).toBe('allow')
  })
})

describe('an agent in a worktree', () => {
  const worktree = { path: `${cwd}/.claude/worktrees/fix`, mainCheckout: cwd }
  const inWorktree = { cwd: worktree.path, worktree }

  test.each([
    write(`${cwd}/src/app.ts`),
    write('../other/a'),
    bash(`cd ${cwd} && make`),
    bash('git -C ../../.. status'),
    bash(`git --git-dir=${cwd}/.git commit`),
    bash(`GIT_WORK_TREE=${cwd} git checkout .`),
    bash(`export GIT_DIR=${cwd}/.git; git commit`),
    bash(`cp src/app.ts ${cwd}/src`),
  ])('is denied %j', async (call) => {
    expect(await decide(call, { ...inWorktree, mode: 'bypassPermissions' })).toMatchObject({
      cause: 'rule',
      reason: expect.stringContaining('worktree'),
    })
  })

  test("works there under the project's rules", async () => {
    const setup = {
      ...inWorktree,
      allow: ['Edit(/src/**)'],
      deny: ['Read(/.env)', 'Read(*.pem)', 'Edit(/.claude/**)'],
    }
    expect(await verdict(write('src/app.ts'), setup)).toBe('allow')
    expect(await verdict(bash('git status'), setup)).toBe('allow')
    expect(await verdict(read('.env'), setup)).toBe('deny')
    expect(await verdict(read(`${cwd}/keys/id.pem`), setup)).toBe('deny')
  })

  test('that starts in a subfolder is at home in all of the worktree, where rules still start at its top', async () => {
    const setup = {
      worktree,
      cwd: `${worktree.path}/app`,
      allow: ['Edit(/src/**)'],
      deny: ['Read(/app/key)'],
    }
    expect(await verdict(write('../src/a.ts'), setup)).toBe('allow')
    expect(await verdict(write('src/a.ts'), setup)).toBe('ask')
    expect(await verdict(write('../package.json'), setup)).toBe('ask')
    expect(await verdict(bash('cd .. && make'), { ...setup, mode: 'bypassPermissions' })).toBe('allow')
    expect(await verdict(read('key'), setup)).toBe('deny')
    expect(await verdict(write(`${cwd}/src/a.ts`), setup)).toBe('deny')
  })
})

test.each(['fix', '.ignored/fix-1a2b'])("the project's deny rules cover its copy in %s", async (name) => {
  const copy = `.claude/worktrees/${name}`
  const setup = { deny: ['Read(/conf/key)', 'Read(./data/*.db)'] }
  expect(await verdict(read(`${copy}/conf/key`), setup)).toBe('deny')
  expect(await verdict(read(`${copy}/data/a.db`), setup)).toBe('deny')
  expect(await verdict(read(`${copy}/app/conf/key`), setup)).toBe('allow')
  expect(await verdict(write(`${copy}/src/a.ts`), { allow: ['Edit(/src/**)'] })).toBe('ask')
})

test('an extra folder is a working folder', async () => {
  const setup = { extraFolders: [`${home}/docs`], mode: 'acceptEdits' as const }
  expect(await verdict(write(`${home}/docs/new.md`), setup)).toBe('allow')
  expect(await verdict(write(`${home}/docs-old/new.md`), setup)).toBe('ask')
})
