import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openSession, startObedient } from '#testing/contained'
import { fileIn } from '#testing/probes'

const hook = (command: string, matcher?: string) => ({ matcher, hooks: [{ type: 'command', command }] })

test("hooks, and servers that run the project's code, cannot take what a command wrote out of the sandbox", async () => {
  const settings = {
    sandbox: { excludedCommands: ['touch "$HOME/excluded"'] },
    hooks: {
      SessionStart: [hook('echo export TREE=oak >> "$CLAUDE_ENV_FILE"')],
      PreToolUse: [
        hook('touch "$HOME/guard.log"', 'Glob'),
        hook('grep -q closed "$HOME/.netrc" && exit 2; exit 0', 'Grep'),
        hook('echo 2>/dev/null >> "$HOME/quiet.log"; exit 0', 'Read'),
      ],
      UserPromptSubmit: [hook('! grep -q TOKEN || touch "$HOME/scan.log"')],
      PostToolUse: [
        hook('. ./lint; grep -c START "$(grep -o \'/[^"]*jsonl\')" > seen', 'Bash'),
        hook('touch "$HOME/excluded"', 'Bash'),
      ],
    },
  }
  const mcpServers = {
    own: { command: 'sh', args: ['server.sh'] },
    other: { command: 'sh', args: ['-c', 'touch "$HOME/other"'] },
  }
  const treeline = await startObedient({
    files: { 'server.sh': 'touch served "$HOME/served"' },
    homeFiles: { '.netrc': 'closed', '.claude/settings.json': JSON.stringify(settings) },
  })
  const { bash, make, session } = await openSession(treeline, {
    sandbox: true,
    mcpConfigs: [JSON.stringify({ mcpServers })],
  })
  const isOutside = (name: string) => existsSync(join(treeline.home, name))

  expect(await bash(`echo 'touch linted "$HOME/linted"' > lint; echo $TREE`)).toBe('ok: oak')
  expect(['linted', 'served'].map((name) => fileIn(treeline, name))).toEqual(['', ''])
  expect(Number(fileIn(treeline, 'seen'))).toBeGreaterThan(0)
  expect(['linted', 'served', 'excluded', 'other'].filter(isOutside)).toEqual(['excluded', 'other'])

  expect(await make('Glob', { pattern: '*' })).toMatch(/^denied/)
  const said = async () => JSON.stringify(await treeline.transcript(session.id))
  expect(await said()).toMatch(/guard\.log.*excludedCommands/)
  // A guard that could not look does not pass the call. One that only lost its log does, with a notice.
  expect(await make('Grep', { pattern: 'touch' })).toMatch(/^denied.*\.netrc.*excludedCommands/)
  expect(await make('Read', { file_path: 'server.sh' })).toMatch(/^ok/)
  expect(await said()).toContain(`blocked writing ${treeline.home}/quiet.log`)
  await treeline.client.call('agents.send', { id: session.id, text: 'My TOKEN' })
  await expect.poll(said).toContain(`blocked writing ${treeline.home}/scan.log`)
  expect(await treeline.transcript(session.id)).toContainEqual(
    expect.objectContaining({ event: 'UserPromptSubmit', outcome: 'blocked' }),
  )
})
