import { spawnSync } from 'node:child_process'
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'

test.runIf(process.platform === 'linux').each(['writeAtomically', 'writeAtomicallyAsync'])(
  '%s leaves the old file whole when it runs out of room',
  (write) => {
    const folder = mkdtempSync(join(tmpdir(), 'treeline-'))
    onTestFinished(() => rmSync(folder, { recursive: true }))
    const file = join(folder, 'settings.json')
    writeFileSync(file, 'old')
    const script = `const [, module, file] = process.argv
    process.on('SIGXFSZ', () => {})
    require(module).${write}(file, 'x'.repeat(200))`
    const module = join(import.meta.dirname, 'atomic-write.ts')
    const { stderr } = spawnSync('prlimit', ['--fsize=100', process.execPath, '-e', script, module, file])
    expect(String(stderr)).toContain('EFBIG')
    expect(readFileSync(file, 'utf8')).toBe('old')
    expect(readdirSync(folder)).toEqual(['settings.json'])
  },
)
