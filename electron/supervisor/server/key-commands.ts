import { TreelineError } from '#shared/errors'
import { checkKeyText } from '../credentials'
import type { Parts } from '../parts'
import type { Handlers } from './router'

type KeyCommand = 'key.save' | 'key.check' | 'key.offer'

export function keyCommands({ store, credentials, pool, app }: Parts): Handlers<KeyCommand> {
  return {
    'key.save': async ({ key }) => {
      checkKeyText(key)
      await credentials.findDefault()
      const { outcome, detail } = await pool.anyWorker.tryKey({ apiKey: key, baseUrl: credentials.baseUrl })
      if (outcome === 'rejected') throw new TreelineError('invalid', `The API rejected this key: ${detail}`)
      await credentials.save(key, (id) => store.sessions.get(id))
      return app()
    },
    'key.check': async ({ env }) => {
      const found = await credentials.forNewSession(env)
      return found ? { source: found.source, ...(await pool.anyWorker.tryKey(found.endpoint)) } : null
    },
    'key.offer': ({ env }) => {
      credentials.offer(env)
      return app()
    },
  }
}
