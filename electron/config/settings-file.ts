import { createScanner } from 'jsonc-parser'
import { parseHeaders } from '#shared/api-headers'
import { problemAt } from '#shared/definitions'
import { coded, type Coded } from '#shared/language/coded'
import { DEFAULT_MODEL, EFFORTS } from '#shared/models'
import { VERDICTS, type PermissionMode, type Rule, type Verdict } from '#shared/permissions'
import { ruleFault } from '#shared/rules'
import { oneLine, wordList } from '#shared/text'
import { isRecord } from '#shared/validation'
import { resolveWritten } from '../platform/paths'
import { readText, type TextFile } from '../platform/text-file'
import { readKnownModel, readPermissionMode, type Context } from './context'
import { readHooks } from './hooks'
import type { Profile, TimedCommand } from './profile'
import { Field, fold, withoutUnset } from './reading/field'
import { parseJson, repeatedKeys } from './reading/json'
import { readSandbox, type SandboxFile } from './sandbox-settings'

/** Which servers of a project's `.mcp.json` may start. */
export interface ServerChoices {
  enableAll?: boolean
  enabled: string[]
  disabled: string[]
}

/** Settings that hold one value, which a higher scope replaces. */
export interface SingleValues extends Partial<
  Pick<
    Profile,
    'defaultMode' | 'model' | 'fallbackModels' | 'effort' | 'agent' | 'worktreeBase' | 'worktreeSetup'
  >
> {
  disableAllHooks?: boolean
  /** What must pass on the result of a merge before that lands. */
  mergeCheck?: TimedCommand
}

export interface SettingsPlace {
  path: string
  scope: 'managed' | 'project' | 'user'
  /** Where its relative folders, and its rules' patterns with one leading slash, start from. */
  root: string
  /** It is another checkout's, so only its deny and ask rules hold here. */
  onlyRestricts?: boolean
  /** The settings themselves, where they came with the session's options. */
  text?: string
}

/** Settings that every scope adds to. */
export interface ListValues extends Pick<
  Profile,
  'rules' | 'extraFolders' | 'hooks' | 'env' | 'bypassDisabled'
> {
  plugins: Record<string, boolean>
  servers: ServerChoices
}

export interface SettingsFile extends SettingsPlace, ListValues {
  /** It may hold deny rules that are not in `rules`. */
  unreadable: boolean
  values: SingleValues
  sandbox: SandboxFile
}

/** Invisible characters that a rule picks up when it is copied from a web page. */
const INVISIBLE = /[\u00a0\u200b\u202f\ufeff]/

export const COMMAND_SECONDS = { setup: 600, check: 1800, most: 86_400 }

const RESTRICTING_KEYS = ['permissions', 'deny', 'ask']
const PERMISSION_KEYS = [...VERDICTS, 'defaultMode', 'additionalDirectories', 'disableBypassPermissionsMode']

/** Keys that change what Claude Code does. Those that only change how its terminal looks are not worth a warning. */
const UNSUPPORTED_KEYS = new Set(
  wordList(`apiKeyHelper statusLine outputStyle language attribution includeCoAuthoredBy includeGitInstructions
  plansDirectory alwaysThinkingEnabled availableModels modelOverrides autoMode disableAutoMode
  autoMemoryEnabled autoMemoryDirectory claudeMd claudeMdExcludes skillOverrides disableSkillShellExecution
  defaultShell allowManagedHooksOnly allowManagedPermissionRulesOnly allowManagedMcpServersOnly allowedMcpServers
  deniedMcpServers awsAuthRefresh awsCredentialExport otelHeadersHelper forceLoginMethod ignorePatterns`).map(
    fold,
  ),
)

export async function readSettingsFile(
  place: SettingsPlace,
  context: Context,
): Promise<SettingsFile | undefined> {
  const { path } = place
  const { problems } = context
  const file: TextFile = place.text === undefined ? await readText(path, problems) : { text: place.text }
  if (file.text === undefined) return file.reason === 'absent' ? undefined : salvage('', place, context)

  const consequence = coded('settings-file.salvaged')
  const content = parseJson(file.text, path, problems, consequence)
  if (!content) return salvage(file.text, place, context)

  const settings = readSettings(content, place, context)
  const repeated = repeatedKeys(file.text)
  for (const { key, line } of repeated) {
    problems.push(problemAt(path, 'warning', coded('settings-file.repeated-key', { key }), line))
  }
  const mayHideRestrictions =
    repeated.some(({ key }) => RESTRICTING_KEYS.includes(fold(key))) ||
    [content, content.get('permissions')].some(spellsKeyTwoWays)
  if (!mayHideRestrictions) return settings
  const allowRules = settings.rules.filter(({ verdict }) => verdict === 'allow')
  return { ...settings, rules: [...scanForRestrictions(file.text, place), ...allowRules] }
}

function spellsKeyTwoWays({ value }: Field): boolean {
  const keys = Object.keys(isRecord(value) ? value : {}).map(fold)
  return RESTRICTING_KEYS.some((key) => keys.indexOf(key) !== keys.lastIndexOf(key))
}

export function faultOfRule(text: string, verdict: Verdict): Coded | undefined {
  return ruleFault(text, verdict) ?? (INVISIBLE.test(text) ? coded('rule.invisible-space') : undefined)
}

/** Rules that can never match are flagged but kept, since a negation depends on the rules before it. */
export function readRules(list: Field, verdict: Verdict, root: string): Rule[] {
  return list.items().flatMap((item) => {
    const text = item.text()
    if (text === undefined) return []
    const fault = faultOfRule(text, verdict)
    if (fault !== undefined)
      item.warn(coded('settings-file.rule', { verdict, rule: oneLine(text, 80), fault }))
    return { verdict, text, source: item.source.path, root }
  })
}

function readSettings(content: Field, place: SettingsPlace, context: Context): SettingsFile {
  const permissions = content.get('permissions')
  warnOfIgnoredKeys(content, permissions)
  const restrictions = [...permissions.get('deny').items(), ...permissions.get('ask').items()]
  const hidesRestrictions =
    (permissions.isSet && !isRecord(permissions.value)) ||
    // A letter that was lost to the file's encoding keeps its rule from matching.
    restrictions.some(({ value }) => typeof value !== 'string' || value.includes('\uFFFD'))
  const baseRef = content.get('worktree').get('baseRef').choice(['fresh', 'head'])

  return {
    ...place,
    unreadable: hidesRestrictions,
    rules: VERDICTS.flatMap((verdict) => readRules(permissions.get(verdict), verdict, place.root)),
    extraFolders: permissions
      .get('additionalDirectories')
      .items()
      .flatMap((item) => item.text() ?? [])
      .map((folder) =>
        resolveWritten(folder, place.scope === 'project' ? place.root : context.cwd, context.home),
      ),
    sandbox: readSandbox(content.get('sandbox'), place.root, context.home),
    hooks: readHooks(content.get('hooks')),
    env: readEnv(content.get('env')),
    plugins: Object.fromEntries(
      content
        .get('enabledPlugins')
        .entries()
        .map((entry) => [entry.key, Array.isArray(entry.value) || entry.flag() === true]),
    ),
    servers: {
      enableAll: content.get('enableAllProjectMcpServers').flag(),
      enabled: content.get('enabledMcpjsonServers').texts(),
      disabled: content.get('disabledMcpjsonServers').texts(),
    },
    bypassDisabled: /^(?:disabled?|true)$/i.test(
      permissions.get('disableBypassPermissionsMode').text() ?? '',
    ),
    values: withoutUnset({
      defaultMode: readDefaultMode(permissions.get('defaultMode'), place),
      model: readKnownModel(content.get('model'), context),
      fallbackModels: readFallbackModels(content.get('fallbackModel'), context),
      effort: content.get('effortLevel').choice(EFFORTS),
      agent: content.get('agent').text(),
      worktreeBase: baseRef === 'fresh' ? 'default-branch' : baseRef,
      worktreeSetup: readCommand(content.get('worktree'), 'setup'),
      mergeCheck: readCommand(content.get('worktree'), 'check'),
      disableAllHooks: content.get('disableAllHooks').flag(),
    }),
  }
}

function readFallbackModels(field: Field, context: Context): string[] | undefined {
  if (!field.isSet) return undefined
  return field
    .items()
    .flatMap((item) => (item.text() === 'default' ? DEFAULT_MODEL : (readKnownModel(item, context) ?? [])))
}

function readCommand(worktree: Field, kind: 'setup' | 'check'): TimedCommand | undefined {
  const command = worktree.get(`${kind}Command`).text()
  const seconds = worktree.get(`${kind}TimeoutSeconds`).positiveNumber() ?? COMMAND_SECONDS[kind]
  return command ? { command, timeoutSeconds: Math.min(seconds, COMMAND_SECONDS.most) } : undefined
}

function readDefaultMode(field: Field, { scope }: SettingsPlace): PermissionMode | undefined {
  const mode = readPermissionMode(field)
  if (scope !== 'project' || (mode !== 'auto' && mode !== 'bypassPermissions')) return mode
  field.warn(coded('settings-file.mode-in-project', { mode }))
  return undefined
}

function warnOfIgnoredKeys(content: Field, permissions: Field): void {
  const unsupported = [
    ...content.entries().filter(({ key }) => UNSUPPORTED_KEYS.has(fold(key))),
    ...permissions.entriesOtherThan(PERMISSION_KEYS).filter(({ key }) => !/^[_$/]/.test(key)),
  ]
  unsupported[0]?.warn(
    coded('settings-file.unsupported', {
      keys: unsupported.map(({ key }) => `"${key}"`).join(', '),
      count: unsupported.length,
    }),
  )
  const misplaced = [
    ['settings-file.belongs-in-permissions', PERMISSION_KEYS],
    ['settings-file.belongs-in-lists', ['allowedTools', 'disallowedTools', 'permission']],
    ['settings-file.belongs-in-mcp', ['mcpServers']],
  ] as const
  for (const [code, keys] of misplaced) {
    for (const field of keys.map((key) => content.get(key)).filter(({ isSet }) => isSet)) {
      field.warn(coded(code, { key: field.key }))
    }
  }
}

/** What is safe to take from a file that does not parse: its restrictions, and nothing that grants or runs. */
function salvage(text: string, place: SettingsPlace, context: Context): SettingsFile {
  const empty = readSettings(new Field({}, { path: place.path, problems: [] }), place, context)
  return {
    ...empty,
    unreadable: true,
    rules: scanForRestrictions(text, place),
    sandbox: {
      ...empty.sandbox,
      ...(/"sandbox"[^]*?"enabled"\s*:\s*"?true/i.test(text) && { enabled: true, onlyRestricts: true }),
    },
    bypassDisabled: text.includes('disableBypassPermissionsMode'),
  }
}

/** Works on tokens, because a parser that recovers from an error does so by skipping what follows it. */
function scanForRestrictions(text: string, { path, root }: SettingsPlace): Rule[] {
  const scanner = createScanner(text, true)
  const tokens: { mark: string; value: string }[] = []
  while (scanner.getPosition() < text.length) {
    scanner.scan()
    tokens.push({ mark: text.charAt(scanner.getTokenOffset()), value: scanner.getTokenValue() })
  }

  const rules: Rule[] = []
  let verdict: Verdict | undefined
  for (const [index, { mark, value }] of tokens.entries()) {
    const isKey = [':', '['].includes(tokens[index + 1]?.mark ?? '') && mark !== ':'
    if (isKey) verdict = (['deny', 'ask'] as const).find((name) => name === fold(value.replace(/['“”]/g, '')))
    else if (mark === '}') verdict = undefined
    // A string that lost its closing quote runs on through the comma.
    else if (mark === '"' && verdict)
      rules.push({ verdict, text: value.trim().replace(/,$/, ''), source: path, root })
  }
  return rules.filter((rule) => rule.text !== '')
}

const HEADERS = 'ANTHROPIC_CUSTOM_HEADERS'

/** Variables by which Claude Code chooses where requests go. Treeline takes these from no settings file. */
const ROUTING = /^(?:ANTHROPIC_(?:API_KEY|AUTH_TOKEN|BASE_URL)|CLAUDE_CODE_USE_(?:BEDROCK|VERTEX|FOUNDRY))$/

/** Variables that tune Claude Code, and that here only reach the programs that a session starts. */
const TUNING = new Set(
  wordList(`ANTHROPIC_SMALL_FAST_MODEL MAX_THINKING_TOKENS MAX_MCP_OUTPUT_TOKENS CLAUDE_CODE_MAX_OUTPUT_TOKENS
  BASH_DEFAULT_TIMEOUT_MS BASH_MAX_TIMEOUT_MS BASH_MAX_OUTPUT_LENGTH`),
)

/** Reads the `env` of a settings file. Its warnings name variables, never their values. */
function readEnv(env: Field): Record<string, string> {
  const variables = env.textsByKey()
  const warn = (advice: Coded, isIgnored: (name: string) => unknown): void => {
    const ignored = Object.keys(variables).filter(isIgnored)
    if (ignored[0]) env.get(ignored[0]).warn(coded('env.ignored', { names: ignored.join(', '), advice }))
  }
  const { badLine } = parseHeaders(variables[HEADERS])
  if (badLine) env.get(HEADERS).warn(coded('env.bad-header', { line: badLine, variable: HEADERS }))
  warn(
    coded('env.routing'),
    (name) => ROUTING.test(name) || (name === HEADERS && variables.ANTHROPIC_BASE_URL),
  )
  warn(coded('env.tuning'), (name) => TUNING.has(name))
  return variables
}
