import type { SessionOptions } from '#shared/session-options'
import { resolveWritten } from '../platform/paths'
import { warnOfUnused, withoutUnset, type Field } from './reading/field'

const LISTS = [
  'allowWrite',
  'denyWrite',
  'allowRead',
  'denyRead',
  'allowedHosts',
  'deniedHosts',
  'excludedCommands',
  'hiddenVariables',
] as const
const LOOSENING = ['allowWrite', 'allowRead', 'allowedHosts', 'excludedCommands'] as const

/** Paths are absolute. Those that deny may be patterns. */
type Lists = Record<(typeof LISTS)[number], string[]>

/** What one file says under `sandbox`. */
export interface SandboxFile extends Lists {
  enabled?: boolean
  autoAllow?: boolean
  allowOutside?: boolean
  /** Only the listed hosts count, and the user is offered no others. */
  onlyListedHosts?: boolean
  /** It is a project's that is not trusted, which may turn the sandbox on but spare no prompt by that. */
  onlyRestricts?: boolean
}

/** What holds for a session's sandboxed commands, whether or not all of its commands are. */
export interface SandboxSettings extends Lists {
  enabled: boolean
  /** A command in the sandbox needs no prompt. */
  autoAllow: boolean
  /** The user may run a blocked command outside. */
  allowOutside: boolean
  onlyListedHosts: boolean
}

/** `root` is where its relative paths start from. */
export function readSandbox(sandbox: Field, root: string, home: string): SandboxFile {
  const filesystem = sandbox.get('filesystem')
  const network = sandbox.get('network')
  const credentials = sandbox.get('credentials')
  sandbox.expectRecord()
  // Treeline always does what `failIfUnavailable` and `allowLocalBinding` turn on.
  warnOfUnused([
    ...sandbox.entriesOtherThan([
      'enabled',
      'autoAllowBashIfSandboxed',
      'allowUnsandboxedCommands',
      'excludedCommands',
      'failIfUnavailable',
      'filesystem',
      'network',
      'credentials',
    ]),
    ...filesystem.entriesOtherThan(['allowWrite', 'denyWrite', 'allowRead', 'denyRead']),
    ...network.entriesOtherThan([
      'allowedDomains',
      'deniedDomains',
      'allowManagedDomainsOnly',
      'strictAllowlist',
      'allowLocalBinding',
    ]),
  ])
  const paths = (texts: string[]): string[] =>
    texts.map((text) => resolveWritten(text.replace(/\/\*\*$/, ''), root, home))
  const hosts = (key: string): string[] =>
    network
      .get(key)
      .texts()
      .map((text) => text.toLowerCase().replace(/^\w+:\/\/|\/$/g, ''))
  const named = (list: string, key: string): string[] =>
    credentials
      .get(list)
      .items()
      .flatMap((item) => item.get(key).text() ?? [])
  return withoutUnset({
    enabled: sandbox.get('enabled').flag(),
    autoAllow: sandbox.get('autoAllowBashIfSandboxed').flag(),
    allowOutside: sandbox.get('allowUnsandboxedCommands').flag(),
    onlyListedHosts: ['allowManagedDomainsOnly', 'strictAllowlist'].some((key) => network.get(key).flag()),
    allowWrite: paths(filesystem.get('allowWrite').texts()),
    denyWrite: paths(filesystem.get('denyWrite').texts()),
    allowRead: paths(filesystem.get('allowRead').texts()),
    denyRead: paths([...filesystem.get('denyRead').texts(), ...named('files', 'path')]),
    allowedHosts: hosts('allowedDomains'),
    deniedHosts: hosts('deniedDomains'),
    excludedCommands: sandbox.get('excludedCommands').texts(),
    hiddenVariables: named('envVars', 'name'),
  })
}

export function onlyTightening({ enabled, autoAllow, allowOutside, ...lists }: SandboxFile): SandboxFile {
  return {
    ...lists,
    ...Object.fromEntries(LOOSENING.map((key) => [key, []])),
    ...(enabled && { enabled }),
    ...(autoAllow === false && { autoAllow }),
    ...(allowOutside === false && { allowOutside }),
    onlyRestricts: true,
  }
}

/** What `onlyTightening` leaves out, for the person who decides on trust. */
export function looseningTexts(file: SandboxFile): string[] {
  const { enabled, autoAllow = enabled, allowOutside } = file
  return [
    ...(enabled === false ? ['enabled: false'] : []),
    ...(autoAllow ? ['autoAllowBashIfSandboxed: true'] : []),
    ...(allowOutside ? ['allowUnsandboxedCommands: true'] : []),
    ...LOOSENING.flatMap((key) => file[key].map((text) => `${key.replace('Hosts', 'Domains')}: ${text}`)),
  ]
}

/** Both lists have the highest priority first. A session's own choice goes before all but managed settings. */
export function mergeSandbox(
  managed: SandboxFile[],
  others: SandboxFile[],
  choice: SessionOptions['sandbox'],
): SandboxSettings {
  const files = [...managed, ...others]
  const first = (key: 'enabled' | 'autoAllow' | 'allowOutside', among = files): boolean | undefined =>
    among.find((file) => file[key] !== undefined)?.[key]
  const isChosen = choice === true || files.some(({ enabled, onlyRestricts }) => enabled && !onlyRestricts)
  const lists = Object.fromEntries(LISTS.map((key) => [key, files.flatMap((file) => file[key])])) as Lists
  return {
    ...lists,
    ...(managed.some((file) => file.onlyListedHosts) && {
      allowedHosts: managed.flatMap((file) => file.allowedHosts),
    }),
    enabled: first('enabled', managed) === true || Boolean(choice ?? first('enabled')),
    autoAllow: isChosen && first('autoAllow') !== false,
    allowOutside: first('allowOutside') !== false,
    onlyListedHosts: files.some((file) => file.onlyListedHosts),
  }
}

/** A worktree's branch may tighten its session's sandbox. It cannot loosen it, since a command can commit to it. */
export function sandboxInWorktree(own: SandboxSettings, started: SandboxSettings): SandboxSettings {
  const tightening = LISTS.filter((key) => !LOOSENING.some((each) => each === key))
  return {
    ...started,
    ...Object.fromEntries(tightening.map((key) => [key, [...started[key], ...own[key]]])),
    enabled: own.enabled || started.enabled,
  }
}
