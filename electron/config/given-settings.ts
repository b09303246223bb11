// The settings of `--settings`. A file is read once, as its session starts, so that neither deleting it nor an
// agent's edit can change what that session may do.
import { problemAt, type Problem } from '#shared/definitions'
import { invalid, type TreelineError } from '#shared/errors'
import { coded } from '#shared/language/coded'
import type { SessionOptions } from '#shared/session-options'
import { readText } from '../platform/text-file'
import { parseJson, repeatedKeys } from './reading/json'

export const SETTINGS_FLAG = '--settings'

/** The options with the text of their settings in place of a path. It throws if that is no JSON object. */
export async function withSettingsRead<Options extends SessionOptions>(options: Options): Promise<Options> {
  const given = options.settings?.trim()
  if (given === undefined) return options
  const problems: Problem[] = []
  const isText = given.startsWith('{')
  const name = isText ? SETTINGS_FLAG : given
  const { text } = isText ? { text: given } : await readText(given, problems)
  if (text !== undefined && parseJson(text, name, problems, coded('given-settings.unused'))) {
    for (const repeated of repeatedKeys(text))
      problems.push(problemAt(name, 'error', coded('write.repeated-key', repeated)))
  }
  if (problems[0]) throw refusalOf(problems[0])
  if (text === undefined) throw invalid('file.missing', { path: given })
  // A step that failed to write it must not start a session without its deny rules.
  if (!text.trim().startsWith('{')) throw invalid('given-settings.empty', { name })
  return { ...options, settings: text.trim(), ...(!isText && { settingsFile: given }) }
}

function refusalOf({ path: name, line, coded: fault }: Problem): TreelineError {
  return line
    ? invalid('given-settings.fault', { name, line, fault })
    : invalid('named-fault', { name, fault })
}
