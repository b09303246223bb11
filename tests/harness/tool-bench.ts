import { spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { word } from '#shared/language/coded'
import { textOf } from '#shared/transcript'
import type { Tool, ToolContext } from '../../electron/runtimes/native/tools/tool'

/** A throwaway folder, and a way to call tools in it as the agent loop does. */
export function toolBench(files: Record<string, string | Buffer> = {}, overrides: Partial<ToolContext> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'treeline-tools-')))
  onTestFinished(() => rmSync(root, { recursive: true, force: true }))
  const cwd = join(root, 'project')
  const path = (name: string) => join(cwd, name)
  const put = (name: string, content: string | Buffer) => {
    mkdirSync(dirname(path(name)), { recursive: true })
    writeFileSync(path(name), content)
  }
  mkdirSync(cwd)
  for (const [name, content] of Object.entries(files)) put(name, content)

  const seenFiles = new Map<string, string>()
  const controller = new AbortController()
  const context: ToolContext = {
    callId: 'call',
    cwd,
    shellFolder: overrides?.cwd ?? cwd,
    env: { PATH: process.env.PATH!, HOME: root },
    signal: controller.signal,
    outputFolder: join(root, 'output'),
    seenFiles,
    isHidden: () => false,
    ...overrides,
  }
  return {
    root,
    context,
    path,
    put,
    bytes: (name: string) => readFileSync(path(name)),
    text: (name: string) => readFileSync(path(name), 'utf8'),
    abort: () => controller.abort(),
    async call(tool: Tool<any>, input: object, changes: Partial<ToolContext> = {}) {
      const output = (await tool.run(tool.input.parse(input), { ...context, ...changes }))!
      if (output.seen) seenFiles.set(output.seen.path, output.seen.digest)
      return { ...output, text: textOf(output.content), summary: output.summary && word(output.summary) }
    },
  }
}

/** False also for a process that has exited and is not yet reaped. */
export function isRunning(pid: number | string): boolean {
  if (!(Number(pid) > 0)) throw new Error(`Not a process id: ${pid}`)
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(Number(pid))], { encoding: 'utf8' })
  return /^\s*[^Z\s]/.test(stdout)
}

/** Serves on loopback until the test ends, and gives the origin. */
export async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener)
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve))
  onTestFinished(() => void server.close().closeAllConnections())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}
