import { homedir } from 'node:os'
import { invalid, TreelineError } from '#shared/errors'
import { coded, verbatim } from '#shared/language/coded'
import type { KeyCheck } from '#shared/protocol'
import { hostOf } from '../../credentials/credentials'
import type { Handlers } from '../router'
import type { Modules } from '../modules'

const NOT_A_KEY = 'treeline-doctor-not-a-key'

export function keyHandlers({ store, credentials, sessions, pool, app }: Modules): Handlers<'key'> {
  return {
    'key.save': async ({ key, workspace, unchecked }) => {
      const endpoint = await credentials.forTyped(key, workspace)
      if (!unchecked) {
        const context = await sessions.folderContext({ cwd: homedir() }, undefined)
        // An existing key is replaced only by one that is proven to work.
        const byMessage = credentials.source !== null && hostOf(endpoint.baseUrl) !== hostOf(null)
        const check = await pool.anyWorker.tryKey(endpoint, context, { byMessage })
        // Without an existing key, a gateway that lists no models is no reason to refuse this one.
        if (byMessage || check.outcome !== 'unconfirmed') requireAccepted(check)
      }
      await credentials.save(key, workspace, (id) => store.sessions.get(id))
      return app()
    },
    'key.check': async ({ env, cwd = homedir() }) => {
      const found = await credentials.forNewSession(env)
      if (!found) return null
      const context = await sessions.folderContext({ cwd }, env)
      const { source, endpoint } = found
      const check = { source, ...(await pool.anyWorker.tryKey(endpoint, context)) }
      if (check.outcome !== 'accepted' || hostOf(endpoint.baseUrl) === hostOf(null)) return check
      // A gateway's list of models proves the key only if a made-up key is rejected.
      const { outcome } = await pool.anyWorker.tryKey({ ...endpoint, apiKey: NOT_A_KEY }, context)
      if (outcome === 'rejected') return check
      const detail = 'the gateway lists its models, but does not reject a made-up key either'
      return { ...check, outcome: 'unconfirmed', detail }
    },
    'key.offer': ({ env }) => {
      credentials.offer(env)
      return app()
    },
    'key.remove': async (_params, { commit }) => {
      await credentials.remove()
      return commit(() => null)
    },
  }
}

function requireAccepted(check: Omit<KeyCheck, 'source'>): void {
  const { outcome, baseUrl, coded: detail = verbatim(check.detail) } = check
  if (outcome === 'rejected') throw invalid('key.rejected', { detail })
  if (outcome === 'needs-workspace') throw new TreelineError('needs-workspace', detail)
  if (outcome !== 'accepted')
    throw new TreelineError('unchecked', coded('named-fault', { name: baseUrl, fault: detail }))
}
