import { parseHeaders } from '#shared/api-headers'
import { coded, type Coded } from '#shared/language/coded'
import type { Field } from './reading/field'

const HEADERS = 'ANTHROPIC_CUSTOM_HEADERS'

/** Variables by which Claude Code chooses where requests go. Treeline takes these from no settings file. */
const ROUTING = /^(?:ANTHROPIC_(?:API_KEY|AUTH_TOKEN|BASE_URL)|CLAUDE_CODE_USE_(?:BEDROCK|VERTEX|FOUNDRY))$/

/** Variables that tune Claude Code, and that here only reach the programs that a session starts. */
const TUNING = new Set(
  `ANTHROPIC_SMALL_FAST_MODEL MAX_THINKING_TOKENS MAX_MCP_OUTPUT_TOKENS CLAUDE_CODE_MAX_OUTPUT_TOKENS
  BASH_DEFAULT_TIMEOUT_MS BASH_MAX_TIMEOUT_MS BASH_MAX_OUTPUT_LENGTH`.split(/\s+/),
)

/** Reads the `env` of a settings file. Its warnings name variables, never their values. */
export function readEnv(env: Field): Record<string, string> {
  const variables = env.textsByKey()
  const names = Object.keys(variables)
  const warn = (ignored: string[], advice: Coded): void => {
    if (ignored[0]) env.get(ignored[0]).warn(coded('env.ignored', { names: ignored.join(', '), advice }))
  }
  const { badLine } = parseHeaders(variables[HEADERS])
  if (badLine) env.get(HEADERS).warn(coded('env.bad-header', { line: badLine, variable: HEADERS }))
  warn(
    names.filter((name) => ROUTING.test(name) || (name === HEADERS && variables.ANTHROPIC_BASE_URL)),
    coded('env.routing'),
  )
  warn(
    names.filter((name) => TUNING.has(name)),
    coded('env.tuning'),
  )
  return variables
}
