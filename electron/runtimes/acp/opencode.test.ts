import { expect, test } from 'vitest'
import { askingFirst } from './opencode'

test.skipIf(process.platform === 'win32')(
  'OpenCode does not start if its settings cannot be read',
  async () => {
    const script = `[ "$2" = agent ] && echo '{"permission": []}' || { echo Database is locked >&2; exit 1; }`
    const program = { title: 'OpenCode', command: ['/bin/sh', '-c', script, 'opencode', 'acp'], env: {} }
    await expect(
      askingFirst(program, { cwd: '/', filesFolder: '/dev/null' }, new AbortController().signal),
    ).rejects.toThrow('Database is locked')
  },
)
