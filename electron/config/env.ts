import { parseHeaders } from '#shared/api-headers'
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
  const warn = (ignored: string[], advice: string): void => {
    if (ignored[0])
      env.get(ignored[0]).warn(`Treeline does not act on ${ignored.join(', ')} in "env". ${advice}`)
  }
  const { badLine } = parseHeaders(variables[HEADERS])
  if (badLine) env.get(HEADERS).warn(`Line ${badLine} of ${HEADERS} is not "Name: value", and is not sent.`)
  warn(
    names.filter((name) => ROUTING.test(name) || (name === HEADERS && variables.ANTHROPIC_BASE_URL)),
    "Requests go to Anthropic's API, or to the ANTHROPIC_BASE_URL of the shell that starts the session.",
  )
  warn(
    names.filter((name) => TUNING.has(name)),
    'Only the programs that a session starts are affected.',
  )
  return variables
}
