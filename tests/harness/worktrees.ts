import { execa } from 'execa'
import type { TestTreeline } from './treeline'
import { call } from '../../electron/demo/script'

export const bypass = { permissionMode: 'bypassPermissions' } as const
export const bash = (command: string) => call('Bash', { command })

export async function sh({ project, env }: TestTreeline, script: string, cwd = project): Promise<string> {
  return (await execa('bash', ['-ec', script], { cwd, env, extendEnv: false })).stdout
}

export function finish(treeline: TestTreeline, id: string, action: 'merge' | 'keep' | 'discard') {
  return treeline.client.call('worktrees.finish', { id, action })
}
