import type { Environment } from '#shared/session-options'
import type { Profile } from '../config/profile'
import { withSettings } from '../platform/network'
import type { FolderContext } from './runtime'

/** The environment of a session's commands. It has no API key, even if a settings file or a hook sets one. */
export function commandEnv(
  { env, options }: FolderContext,
  profile: Profile,
  exported?: Environment,
): Environment {
  const merged = Object.entries({ ...withSettings(env, profile.env, options.cwd), ...exported })
  return Object.fromEntries(
    merged.filter(([name]) => !/^ANTHROPIC_(API_KEY|AUTH_TOKEN|CUSTOM_HEADERS)$/.test(name)),
  )
}
