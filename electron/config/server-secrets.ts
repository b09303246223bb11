// A session's options are stored, and so are the definitions read from them. A secret that they give an MCP
// server, or in the `env` of their settings, is therefore moved to a variable of the session and put back for use.
import type { McpServer } from '#shared/definitions'
import { unlessThrown } from '#shared/errors'
import type { Environment, SessionOptions } from '#shared/session-options'
import { isRecord } from '#shared/validation'
import { fold } from './reading/field'

const PREFIX = 'TREELINE_MCP_'
const SETTINGS_PREFIX = 'TREELINE_SETTINGS_'

export const SECRET_NAME = /KEY|SECRET|PASS|CREDENTIAL|AUTH|HEADER|CERT|COOKIE|TOKEN(?!S)/i
/** A number, a word or a path. Anything richer, such as an address or JSON, may have a secret inside. */
export const PLAIN_VALUE = /^([\w.-]{0,24}|([a-z]:)?[/\\~].*)$/i
/** In an address or an argument: a login, a query, or a long run of letters and digits. */
const HOLDS_SECRET = /\/\/[^/\s]*@|\/\/\S*\?.|(?=[a-z]{0,19}\d)[a-z\d]{20}/i

export function isServerSecret(variable: string): boolean {
  return variable.startsWith(PREFIX) || variable.startsWith(SETTINGS_PREFIX)
}

/** The options with a `${NAME}` wherever a server was given what may be a secret, and the values by name. */
export function splitSecrets(given: SessionOptions): { options: SessionOptions; secrets: Environment } {
  const secrets: Record<string, string> = {}
  const inServer = (server: unknown, name: string): unknown =>
    replaceSecrets(server, (key, value) => {
      const stem = PREFIX + `${name}_${key}`.toUpperCase().replace(/\W+/g, '_')
      let variable = stem
      for (let count = 2; variable in secrets; count++) variable = `${stem}_${count}`
      secrets[variable] = value
      return `\${${variable}}`
    })
  const inHolder = (holder: unknown): unknown =>
    mapRecord(holder, (servers, key) => {
      if (fold(key) !== 'mcpservers') return servers
      return Array.isArray(servers)
        ? servers.map((each: unknown) => mapRecord(each, inServer))
        : mapRecord(servers, inServer)
    })
  const inConfig = (config: string): string => {
    const before = Object.keys(secrets).length
    // It fails for a path, or for broken JSON, with which no session starts.
    const text = unlessThrown(() => JSON.stringify(inHolder(JSON.parse(config))))
    return text && Object.keys(secrets).length > before ? text : config
  }
  const inSettings = (name: string, value: string): string => {
    if (!mayBeSecret(name, value)) return value
    secrets[SETTINGS_PREFIX + name] = value
    return `\${${SETTINGS_PREFIX}${name}}`
  }
  const { mcpConfigs, agents, settings } = given
  const options = {
    ...given,
    ...(mcpConfigs && { mcpConfigs: mcpConfigs.map(inConfig) }),
    ...(settings && { settings: mapSettingsEnv(settings, inSettings) }),
    ...(agents && { agents: mapRecord(agents, inHolder) }),
  }
  return { options, secrets }
}

/** The server as it was written. Never store it. */
export function withSecrets(server: McpServer, secrets: Environment): McpServer {
  const values = new Map(Object.entries(secrets).map(([name, value]) => [`\${${name}}`, value]))
  return JSON.parse(JSON.stringify(server), (_key, value: unknown) =>
    typeof value === 'string' ? (values.get(value) ?? value) : value,
  ) as McpServer
}

/** The options with their settings as they were written, less any secret that is lost. Never store them. */
export function withSettingsSecrets(options: SessionOptions, secrets: Environment): SessionOptions {
  if (!options.settings) return options
  const settings = mapSettingsEnv(options.settings, (name, value) =>
    value === `\${${SETTINGS_PREFIX}${name}}` ? secrets[SETTINGS_PREFIX + name] : value,
  )
  return { ...options, settings }
}

function mapSettingsEnv(json: string, change: (name: string, value: string) => string | undefined): string {
  const inEnv = (value: unknown, name: string): unknown =>
    typeof value === 'string' || typeof value === 'number' ? change(name, String(value)) : value
  return JSON.stringify(
    mapRecord(JSON.parse(json), (field, key) => (fold(key) === 'env' ? mapRecord(field, inEnv) : field)),
  )
}

function mayBeSecret(name: string, value: string): boolean {
  return SECRET_NAME.test(name) || !PLAIN_VALUE.test(value) || HOLDS_SECRET.test(value)
}

function replaceSecrets(server: unknown, replace: (key: string, value: string) => string): unknown {
  const check = (key: string, value: unknown, isSecret: (literal: string) => boolean): unknown => {
    if (typeof value !== 'string' && typeof value !== 'number') return value
    const literal = String(value).replace(/\$\{\w+(:-)?\}/g, '')
    return !/^(bearer|basic|token)?\W*$/i.test(literal) && isSecret(literal)
      ? replace(key, String(value))
      : value
  }
  return mapRecord(server, (field, key) => {
    if (fold(key) === 'url') return check(key, field, (url) => HOLDS_SECRET.test(url))
    if (fold(key) === 'args' && Array.isArray(field)) {
      return field.map((arg: unknown, index) =>
        check('argument', arg, (text) => {
          // `--token=abc`, `Authorization: abc`, or `abc` after `--token`.
          const [, name = ''] = /^([\w-]+)[=:]\s*\S/.exec(text) ?? []
          const [flag = ''] = /^-[\w-]+$/.exec(String(field[index - 1])) ?? []
          return SECRET_NAME.test(`${flag} ${name}`) || HOLDS_SECRET.test(text)
        }),
      )
    }
    return mapRecord(field, (value, name) => check(name, value, (text) => mayBeSecret(name, text)))
  })
}

/** Anything but a record is left for the reader to report. */
function mapRecord<Value>(record: Value, change: (value: unknown, key: string) => unknown): Value {
  if (!isRecord(record)) return record
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)])) as Value
}
