import { plural } from '#shared/text'
import { notice, type NoticeEntry } from '#shared/transcript'
import type { Profile } from '../../config/profile'

/** Keeps in a session's transcript that it started without some of its folder's configuration. */
export function configurationNotices({ awaitingTrust, trustFolder, problems }: Profile): NoticeEntry[] {
  const errors = problems.filter(({ severity }) => severity === 'error')
  const files = new Set(errors.map(({ path }) => path))
  return [
    awaitingTrust.length > 0 &&
      `${trustFolder} is not trusted, so the session starts without ${awaitingTrust.join(', ')}.`,
    files.size > 0 &&
      `Not all of ${plural(files.size, 'configuration file')} could be used. \`treeline agents\` says why.`,
  ].flatMap((text) => (text ? [notice('warning', text)] : []))
}
