import { existsSync } from 'node:fs'
import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from 'vitest'
import { Client } from '#shared/client'
import { touch } from '#testing/cli'
import { nextItem } from '#testing/probes'
import { deskWithMachine, networkTest, untilMachineIs } from './helpers'

networkTest(
  'a slow attempt to connect holds up no listing and keeps nothing that was given up, and a new address keeps the sessions',
  async () => {
    const { desk, remote, network, startThere } = await deskWithMachine({ scenes: { ASK: [touch] } })
    const { id } = await startThere('ASK')
    const prompt = await nextItem(desk, 'permission')

    const gate = join(remote.root, 'gate')
    const command = `while [ -e ${gate} ]; do touch ${gate}.reached; sleep 0.05; done; treeline`
    await writeFile(gate, '')
    const changing = desk.client.call('machines.add', { name: 'build', destination: 'build', command })
    await untilMachineIs(desk, 'connecting')

    const impatient = await Client.connect(desk.url)
    impatient.call('inbox.allow', { id: prompt.id }).catch(() => undefined)
    await impatient.call('status', {})
    impatient.close()
    await remote.client.call('spending.pause', { paused: true })
    expect((await desk.client.ask('spending.pause', { paused: false })).unanswered).toEqual(['build'])

    await rm(gate)
    expect(await changing).toMatchObject({ state: 'connected', command })
    expect(await desk.client.call('inbox.list', { machine: 'build' })).toMatchObject([{ id: prompt.id }])
    expect((await remote.client.call('status', {})).paused).toBe(true)

    // Connecting starts Treeline there, even during an attempt that would only have looked.
    await rm(`${gate}.reached`, { force: true })
    await writeFile(gate, '')
    await remote.stop()
    await expect.poll(() => existsSync(`${gate}.reached`)).toBe(true)
    const connecting = desk.client.call('machines.connect', { name: 'build' })
    await desk.client.call('status', {})
    await rm(gate)
    expect(await connecting).toMatchObject({ state: 'connected' })

    await network.serve('moved', remote)
    const add = () => desk.client.call('machines.add', { name: 'moved', destination: 'moved' })
    await desk.client.call('machines.add', { name: 'build', destination: 'build', command: 'false' })
    await expect(add()).rejects.toThrow('the same Treeline as build')

    await remote.restart()
    await add()
    await desk.client.call('machines.remove', { name: 'build' })
    await expect.poll(() => desk.client.call('sessions.list', {})).toMatchObject([{ id, machine: 'moved' }])
  },
)
