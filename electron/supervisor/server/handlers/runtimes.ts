import { DEFAULT_RUNTIME } from '#shared/capabilities'
import { invalid } from '#shared/errors'
import type { RuntimeInfo } from '#shared/runtimes'
import type { Environment } from '#shared/session-options'
import { version } from '../../../../package.json'
import { awaitingTrust } from '../../../config/trust-review'
import { nativeInfo } from '../../runtimes/catalogue'
import type { Modules } from '../modules'
import type { Handlers } from '../router'

export function runtimeHandlers(modules: Modules): Handlers<'runtimes'> {
  const { catalogue, credentials, environments, sessions, settings } = modules

  async function describe(
    name: string,
    env: Environment | undefined,
    withVersion = true,
  ): Promise<RuntimeInfo> {
    if (name === DEFAULT_RUNTIME) return nativeInfo(await credentials.hasKeyFor(env ?? {}), version)
    return catalogue.describe(name, env ?? (await environments.agentShell()), { withVersion })
  }

  return {
    'runtimes.list': ({ env, versions }) => {
      settings.inspect()
      // The full list is where the user goes to see what is installed.
      if (versions && !env) environments.forgetLoginShell()
      return Promise.all([DEFAULT_RUNTIME, ...catalogue.names].map((name) => describe(name, env, versions)))
    },
    'runtimes.install': async ({ name, env }) => {
      if (name === DEFAULT_RUNTIME) throw invalid('adapter.none', { title: name })
      if (!catalogue.has(name)) throw invalid('runtime.unknown', { name })
      await catalogue.install(name, env ?? (await environments.agentShell()))
      return describe(name, env)
    },
    'runtimes.awaitingTrust': async ({ name, cwd }) => {
      const context = await sessions.folderContext({ cwd }, undefined)
      return awaitingTrust(name, context.options.cwd, context)
    },
  }
}
