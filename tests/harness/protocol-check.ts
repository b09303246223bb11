// Another machine refuses an answer that is not of its declared type, so every test holds the supervisor to those types.
import { join } from 'node:path'
import { Client } from '#shared/client'
import { loadShapes } from '../../electron/supervisor/machines/shapes'

const FROM = { name: 'The supervisor', destination: '', command: '' }
const CHECKED = Symbol.for('treeline.checksProtocol')

// The schema is part of the build, which only `npm test` is sure to have made afresh.
if (process.env.TREELINE_TEST_BUILT && !(CHECKED in Client)) {
  const shapes = await loadShapes(join(import.meta.dirname, '../../out/node'))
  const connect = Client.connect.bind(Client)
  Object.assign(Client, { [CHECKED]: true })
  Client.connect = async (...args) => {
    const client = await connect(...args)
    const call = client.call.bind(client)
    client.call = async (method, params, id) => {
      const result = await call(method, params, id)
      shapes.check(`Results.${method}`, structuredClone(result), FROM)
      return result
    }
    for (const event of ['change', 'archive', 'entries', 'delta', 'output', 'commands'] as const)
      client.on(event, (data) => shapes.check(`Events.${event}`, structuredClone(data), FROM))
    return client
  }
}
