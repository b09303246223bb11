import { cp, symlink } from 'node:fs/promises'
import { join } from 'node:path'
import { Client } from '#shared/client'
import type { Status } from '#shared/protocol'
import { writeFiles } from '../../electron/demo/sandbox'
import type { Launch } from '../../electron/client/launch'
import { ensureSupervisor } from '../../electron/client/supervisor-process'
import { CHECKOUT, type TestSandbox } from './sandbox'

export interface Installation {
  root: string
  launch: Launch
  /** Connects as a client of this build does. */
  connect(): Promise<Client>
  status(): Promise<Status>
}

/** Installs the checkout's build in the sandbox, under another version. Its clients have no key. */
export async function install(sandbox: TestSandbox, version: string): Promise<Installation> {
  const root = join(sandbox.root, `treeline-${version}`)
  for (const part of ['out/node', 'out/renderer', 'package.json'])
    await cp(join(CHECKOUT, part), join(root, part), { recursive: true })
  await symlink(join(CHECKOUT, 'node_modules'), join(root, 'node_modules'))
  await writeFiles(root, { 'out/node/build.json': JSON.stringify({ version, stamp: Date.now() }) })

  const env = { ...sandbox.env, ANTHROPIC_API_KEY: undefined }
  const launch = { node: process.execPath, script: join(root, 'out/node/supervisor.js'), env }
  const connect = async (): Promise<Client> => Client.connect(await ensureSupervisor(launch))
  async function status(): Promise<Status> {
    const client = await connect()
    return client.call('status', {}).finally(() => client.close())
  }
  return { root, launch, connect, status }
}
