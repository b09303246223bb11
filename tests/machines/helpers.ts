import { expect, test } from 'vitest'
import type { MachineState } from '#shared/machines'
import type { NewSession } from '#shared/session-options'
import { CAN_MAKE_NETWORKS } from '#testing/machines'
import type { SandboxOptions, TestTreeline } from '#testing/treeline'
import { openNetwork, spawnTreeline, startTreeline } from '#testing/vitest'

export const networkTest = test.runIf(CAN_MAKE_NETWORKS)

/**
 * A desk, and a machine named `build` that it is connected to. Each has its own model and its own folders.
 * `startTreeline` will do for a machine that is never stopped, and whose environment does not matter.
 */
export async function deskWithMachine(
  there: SandboxOptions = {},
  here: SandboxOptions = {},
  open = spawnTreeline,
) {
  const network = await openNetwork()
  const remote = await open(there)
  const host = await network.serve('build', remote)
  const desk = await startTreeline({ ...here, env: { ...network.env, ...here.env } })
  await desk.client.call('machines.add', { name: 'build', destination: 'build' })

  async function startThere(prompt: string, options: Partial<NewSession> = {}) {
    const sessions = [{ cwd: remote.project, prompt, ...options }]
    return (await desk.client.call('sessions.create', { sessions, machine: 'build', env: desk.env }))[0]!
  }
  return { network, remote, host, desk, startThere }
}

export function untilMachineIs(desk: TestTreeline, state: MachineState, name = 'build') {
  const machine = async () => (await desk.client.call('machines.list', {})).find((each) => each.name === name)
  return expect.poll(machine).toMatchObject({ state })
}
