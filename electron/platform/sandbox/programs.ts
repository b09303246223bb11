import { conflict } from '#shared/errors'
import type { Environment } from '#shared/session-options'
import { oneLine } from '#shared/text'
import { findProgram } from '../processes/find-program'
import { runProcess } from '../processes/run-process'

/** Each program that the sandbox needs, and the package that has it. */
const PACKAGES = {
  bwrap: 'bubblewrap',
  socat: 'socat',
  nsenter: 'util-linux',
  env: 'coreutils',
  bash: 'bash',
}

/** Absolute paths. `seccomp` is sandbox-runtime's helper, which refuses Unix sockets and reports writes. */
export type Programs = Record<keyof typeof PACKAGES | 'seccomp', string>

const TRIAL_TIMEOUT_MS = 20_000

/** Finds what the sandbox needs, and tries it. It throws what is wrong. */
export async function checkSandbox(env: Environment): Promise<Programs> {
  if (process.platform !== 'linux') throw conflict('sandbox.onlyLinux')
  const found = await Promise.all(
    Object.entries(PACKAGES).map(async ([name, from]) => ({
      name,
      from,
      path: await findProgram(name, env),
    })),
  )
  const { getApplySeccompBinaryPath } =
    await import('@anthropic-ai/sandbox-runtime/dist/sandbox/generate-seccomp-filter.js')
  found.push({
    name: 'seccomp',
    from: '@anthropic-ai/sandbox-runtime',
    path: getApplySeccompBinaryPath() ?? undefined,
  })
  const missing = new Set(found.filter(({ path }) => !path).map(({ from }) => from))
  if (missing.size > 0) throw conflict('sandbox.missing', { packages: [...missing].join(', ') })

  const programs = Object.fromEntries(found.map(({ name, path }) => [name, path])) as Programs
  const [program = '', ...args] = [
    ...inNewNetwork(programs),
    ...isolated(programs, ['--ro-bind', '/', '/']),
    ...[programs.bash, '-c', ':'],
  ]
  const signal = new AbortController().signal
  const { exitCode, stderr } = await runProcess(program, args, {
    cwd: '/',
    env: {},
    signal,
    timeoutMs: TRIAL_TIMEOUT_MS,
  })
  if (exitCode !== 0) throw conflict('sandbox.cannotStart', { cause: oneLine(stderr, 300) })
  return programs
}

/** What goes before a program to start it in a network that has only a loopback. */
export function inNewNetwork({ bwrap }: Programs): string[] {
  return [bwrap, '--die-with-parent', '--unshare-user', '--unshare-net', '--dev-bind', '/', '/']
}

/** What goes before a program to start it with these mounts, no privileges, and no other process in sight. */
export function isolated(
  { seccomp, bwrap, env }: Programs,
  mounts: readonly string[],
  observer?: string,
): string[] {
  return [
    // The helper leaves namespaces to bubblewrap, which then forbids any more.
    ...[env, 'SRT_ALLOW_NESTED_USERNS=1', ...(observer ? [`SRT_OBSERVE_SOCK=${observer}`] : []), seccomp],
    // Bubblewrap sits out a TERM, or its end would kill a command that is still clearing up.
    ...[env, '--ignore-signal=TERM', bwrap, ...mounts],
    ...['--unshare-user', '--disable-userns', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL'],
    // Root could otherwise change the kernel's settings.
    ...['--dev', '/dev', '--proc', '/proc', '--ro-bind', '/proc/sys', '/proc/sys'],
    ...[env, '--default-signal=TERM', '-u', 'SRT_OBSERVE_SOCK', '-u', 'SRT_ALLOW_NESTED_USERNS'],
  ]
}
