import { existsSync, readFileSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Logger } from 'pino'
import { z } from 'zod'
import { codedOf, conflict } from '#shared/errors'
import type { HookPreview, HookStatus } from '#shared/terminals'
import type { DataFolder } from '../../client/data-folder'
import {
  DEPTH,
  HOOK_SCRIPT,
  terminalHooksIn,
  withHook,
  withoutHook,
  type Depth,
} from '../../config/terminal-hook'
import { plainText, readWritten, replaceFile } from '../../config/writing/files'
import { realPathOf } from '../../git/project'
import { writeAtomically } from '../../platform/atomic-write'
import { withSlashes } from '../../platform/paths'
import { unifiedDiff } from '../../runtimes/unified-diff'

const depthsSchema = z.record(z.string(), z.number())

/** Claude Code's settings, beside the folder of its transcripts. */
export function settingsBeside(claudeFolder: string): string {
  return join(dirname(claudeFolder), 'settings.json')
}

/**
 * Puts the hook into Claude Code's settings, and takes it out. The settings name only a script in the data
 * folder, which each supervisor points at its own Node and build, so they outlast a move or an upgrade.
 */
export class HookInstaller {
  readonly #folder: DataFolder
  readonly #programs: string
  readonly #log: Logger
  readonly #script: string
  /** For each settings file, how much of what encloses the entry was the user's. */
  readonly #depthsFile: string

  constructor(folder: DataFolder, programs: string, log: Logger) {
    this.#folder = folder
    this.#programs = programs
    this.#log = log
    this.#script = join(folder.root, HOOK_SCRIPT)
    this.#depthsFile = join(folder.root, 'connected.json')
  }

  start(): void {
    try {
      if (existsSync(this.#script)) this.#writeScript()
    } catch (error) {
      this.#log.warn({ err: error }, 'could not renew the script of the hook')
    }
  }

  preview(file: string): Promise<HookPreview> {
    return this.#withSettings(file, (before) => {
      const connected = this.#isIn(before)
      const after = connected ? this.#removed(file, before) : this.#added(file, before).text
      return {
        connected,
        file,
        diff: unifiedDiff(file, plainText(before ?? ''), plainText(after ?? '')).diff,
      }
    })
  }

  connect(file: string): Promise<HookStatus> {
    return this.#withSettings(file, (before, path) => {
      this.#writeScript()
      if (!this.#isIn(before)) {
        const { text, depth } = this.#added(file, before)
        writeAtomically(this.#depthsFile, JSON.stringify({ ...this.#depths(), [file]: depth }))
        replaceFile(path, text)
      }
      return { connected: true, file }
    })
  }

  disconnect(file: string): Promise<HookStatus> {
    return this.#withSettings(file, (before, path) => {
      const after = this.#removed(file, before)
      if (after === undefined) rmSync(path, { force: true })
      else if (after !== before) replaceFile(path, after)
      return { connected: false, file }
    })
  }

  #writeScript(): void {
    const command = [process.execPath, join(this.#programs, 'hook.js'), this.#folder.address]
    const lines = [
      "# Carries a prompt of Claude Code's to the inbox. Treeline writes this file each time that it starts.",
      "# Treeline's own agents ask it directly, and a headless run has no terminal to go back to.",
      'case "$TREELINE_AGENT_ID" in ?*) exit 1 ;; esac',
      'case "$CLAUDE_CODE_SESSION_ATTENDED $CLAUDE_CODE_ENTRYPOINT" in 0* | *sdk*) exit 1 ;; esac',
      // Spares Node's start when no supervisor runs. Git Bash has process ids of its own.
      ...(process.platform === 'win32' ? [] : [`kill -0 ${process.pid} || exit 1`]),
      'unset NODE_OPTIONS',
      `ELECTRON_RUN_AS_NODE=1 exec ${command.map(quoted).join(' ')}`,
    ]
    writeAtomically(this.#script, `${lines.join('\n')}\n`, 0o600)
  }

  /**
   * A script that stands aside or is gone, as after an uninstall, must look neither like a failure nor, by its
   * status 2, like a denial. So `cat` then takes the input, and succeeds.
   */
  get #command(): string {
    return `sh ${quoted(this.#script)} 2>/dev/null || cat >/dev/null`
  }

  #isIn(settings: string | undefined): boolean {
    return terminalHooksIn(settings).includes(this.#command)
  }

  /** It takes the place of an entry for a data folder elsewhere. */
  #added(file: string, settings: string | undefined): ReturnType<typeof withHook> {
    return withHook(this.#removed(file, settings), this.#command)
  }

  #removed(file: string, settings: string | undefined): string | undefined {
    return withoutHook(settings, this.#depths()[file] ?? DEPTH.object)
  }

  #depths(): Record<string, Depth> {
    try {
      return depthsSchema.parse(JSON.parse(readFileSync(this.#depthsFile, 'utf8')))
    } catch {
      return {}
    }
  }

  async #withSettings<T>(file: string, work: (settings: string | undefined, path: string) => T): Promise<T> {
    try {
      const path = await realPathOf(file)
      return work(readWritten(path), path)
    } catch (error) {
      throw conflict('connect.unchanged', { file, cause: codedOf(error) })
    }
  }
}

function quoted(path: string): string {
  return `'${withSlashes(path).replaceAll("'", "'\\''")}'`
}
