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
      PreToolUse: [hook('touch "$HOME/guard.log"', 'Glob')],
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
    homeFiles: { '.claude/settings.json': JSON.stringify(settings) },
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
  expect(JSON.stringify(await treeline.transcript(session.id))).toMatch(/guard\.log.*excludedCommands/)
})
