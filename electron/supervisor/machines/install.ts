import { dirname } from 'node:path'
import { pipeline } from 'node:stream/promises'
import type { Build } from '#shared/builds'
import { conflict, TreelineError } from '#shared/errors'
import { coded } from '#shared/language/coded'
import type { Environment } from '#shared/session-options'
import { spawnGroup } from '../../platform/processes/process-group'
import { lastWords, runOverSsh, SSH_FAILED, sshFault } from './ssh'

/** As the other machine's shell spells it. Its `bin` comes first on the PATH of a machine's command. */
export const INSTALL_FOLDER = '$HOME/.local/share/treeline-app'
const INSTALL_TIMEOUT_MS = 10 * 60_000
const NO_NODE = 90

/**
 * Each build gets one folder, and the latest three stay, since a supervisor that still runs loads packages from its
 * own. The folder appears whole and the command is switched last, so an install that is cut short changes nothing.
 * npm fetches the native packages, which differ by system. In a build that is there already, it adds any that it lacks.
 */
function script({ version, stamp }: Build): string {
  const name = `${version}+${String(stamp)}`
  return [
    'set -e',
    // A version manager's Node is on the PATH of a login shell only.
    `node=$("\${SHELL:-sh}" -lic 'command -v node' </dev/null 2>/dev/null | grep '^/.*/node$' | tail -n 1)`,
    `[ -x "$node" ] || node=$(command -v node) || exit ${String(NO_NODE)}`,
    'PATH="$(dirname "$node"):$PATH"',
    `command -v npm >/dev/null || exit ${String(NO_NODE)}`,
    `app="${INSTALL_FOLDER}"`,
    'mkdir -p "$app/bin"',
    `build="$app/${name}"`,
    'new=$(mktemp -d "$build.XXXXXX")',
    `trap 'rm -rf "$new"' EXIT`,
    `mkdir -p "$new/${name}/out"`,
    `cd "$new/${name}"`,
    'tar -xzmof - -C out',
    'cp -R out/node/launcher/. .',
    '[ ! -d "$build" ] || cd "$build"',
    'npm install --ignore-scripts --no-audit --no-fund --no-package-lock >&2',
    // The launcher refuses a Node that is too old, or fetches a newer one.
    '"$node" bin/treeline.mjs --version',
    // An install whose sender crashed runs on, and may have got there first.
    `mv "$new/${name}" "$app" 2>/dev/null || touch "$build/."`,
    String.raw`printf '#!/bin/sh\nexec "%s" "%s" "$@"\n' "$node" "$build/bin/treeline.mjs" >"$new/command"`,
    'chmod +x "$new/command"',
    'mv "$new/command" "$app/bin/treeline"',
    'cd "$app"',
    'rm -rf "$new"',
    `ls -dt "$app"/*+* | tail -n +4 | while read -r old; do rm -rf "$old"; done`,
  ].join('; ')
}

/** Sends the running build, whose programs are in `programs`, over ssh and installs it for that user. */
export async function installBuild(
  destination: string,
  { build, programs, env }: { build: Build; programs: string; env: Environment },
  signal: AbortSignal,
): Promise<void> {
  const ssh = await runOverSsh(destination, script(build), env)
  ssh.stdout.resume()
  const stop = (): void => void ssh.end()
  const limit = AbortSignal.any([signal, AbortSignal.timeout(INSTALL_TIMEOUT_MS)])
  limit.addEventListener('abort', stop)
  if (limit.aborted) stop()
  try {
    // The tar of macOS would add a file of attributes beside each file.
    const options = { cwd: dirname(programs), env: { ...env, COPYFILE_DISABLE: '1' } }
    const tar = await spawnGroup('tar', ['-czf', '-', 'node', 'renderer'], options)
    tar.stderr.resume()
    // If the other end stops reading, its status says why.
    await pipeline(tar.stdout, ssh.stdin).catch(() => undefined)
    const status = await ssh.finished
    if (signal.aborted) throw conflict('machine.installCancelled', { destination })
    if (status === SSH_FAILED) throw new TreelineError('offline', sshFault(destination, ssh.errors()).why)
    const cause = status === NO_NODE ? coded('machine.noNode') : lastWords(ssh.errors())
    if (status !== 0) throw conflict('machine.installFailed', { destination, cause })
  } finally {
    limit.removeEventListener('abort', stop)
    stop()
  }
}
