import { execa } from 'execa'
import { describe, expect, onTestFinished, test } from 'vitest'
import { openSessionBus } from '#testing/session-bus'
import type { TestTreeline } from '#testing/treeline'
import { spawnTreeline } from '#testing/vitest'
import { SCRIPTED_KEY } from '../../electron/demo/sandbox'

const SECRETS = 'org.freedesktop.secrets'
const GNOME_KEYRING = ['gnome-keyring-daemon', '--foreground', '--components=secrets', '--unlock']

async function startDesktop() {
  const bus = await openSessionBus()
  onTestFinished(() => bus.close())
  const service = [SECRETS, '/org/freedesktop/secrets', 'org.freedesktop.Secret.Service']
  const treeline = await spawnTreeline({ key: false, env: bus.env })
  return {
    bus,
    treeline,
    startKeyring: () => bus.serve(SECRETS, GNOME_KEYRING, 'password'),
    lock: () => bus.ask('call', ...service, 'Lock', 'ao', '1', '/org/freedesktop/secrets/collection/login'),
    stored: async () =>
      (await bus.run({ reject: false })`secret-tool lookup service Treeline username ${treeline.dataFolder}`)
        .stdout,
  }
}

async function keySource({ client }: TestTreeline) {
  return (await client.call('overview.subscribe', { followsInbox: true })).app.keySource
}

const save = ({ client }: TestTreeline) => client.call('key.save', { key: SCRIPTED_KEY, unchecked: true })

describe.runIf(process.platform === 'linux')('with gnome-keyring', () => {
  test('a key is saved, outlives a restart, is nowhere in the clear, and is removed only if it can be', async () => {
    const { bus, treeline, startKeyring, lock, stored } = await startDesktop()
    expect((await save(treeline)).keySource).toBe('memory')

    const keyring = await startKeyring()
    expect((await save(treeline)).keySource).toBe('keychain')
    expect(await stored()).toBe(SCRIPTED_KEY)
    await treeline.restart({ kill: true })
    expect((await treeline.run('Plant oaks')).state).toBe('completed')

    // The build has the scripted key, for its demo.
    const holding = (text: string) =>
      execa({ reject: false })`grep -rlFD skip --exclude-dir=builds ${text} ${treeline.root} ${bus.home}`
    expect((await holding('Plant oaks')).stdout).toContain('treeline.db')
    expect((await holding(SCRIPTED_KEY)).stdout).toBe('')

    await lock()
    await expect(treeline.client.call('key.remove', {})).rejects.toThrow('Unlock it and try again')
    await treeline.restart()
    await expect(treeline.start('Locked out')).rejects.toMatchObject({ code: 'no-key' })

    await keyring.stop()
    const unlocked = await startKeyring()
    expect((await treeline.run('Unlocked')).state).toBe('completed')

    // A replacement that only memory could take hides the stored key, which must go with it.
    await unlocked.stop()
    expect((await save(treeline)).keySource).toBe('memory')
    await expect(treeline.client.call('key.remove', {})).rejects.toThrow('Unlock it and try again')
    await startKeyring()
    expect(await stored()).toBe(SCRIPTED_KEY)
    await treeline.client.call('key.remove', {})
    expect([await stored(), await keySource(treeline)]).toEqual(['', null])
  })

  test('one that does not answer holds up neither the window nor other sessions, and its key comes late', async () => {
    const { bus, treeline, startKeyring, stored } = await startDesktop()
    const keyring = await startKeyring()
    await save(treeline)
    keyring.process.kill('SIGSTOP')
    await treeline.restart()
    await expect(treeline.start('Too soon')).rejects.toMatchObject({ code: 'no-key' })

    // The library gives up on a silent keyring by itself, but waits for a silent bus for ever.
    bus.daemon.kill('SIGSTOP')
    keyring.process.kill('SIGCONT')
    expect(await keySource(treeline)).toBeNull()
    const waiting = treeline.run('Needs the keychain')
    const env = { ...treeline.env, ANTHROPIC_API_KEY: SCRIPTED_KEY }
    const sessions = [{ cwd: treeline.project, prompt: 'Has its own key' }]
    const [other] = await treeline.client.call('sessions.create', { sessions, env })
    expect((await treeline.settled(other.id)).state).toBe('completed')

    bus.daemon.kill('SIGCONT')
    expect((await waiting).state).toBe('completed')
    expect(await keySource(treeline)).toBe('keychain')
    await treeline.client.call('key.remove', {})
    expect(await stored()).toBe('')
  })
})
