import type { Call } from '#shared/tool-calls'
import { programOf, quote, setOf, type Arg } from './shell/arg'
import type { Part, Script } from './shell/script'
import { embeddedCode, wrappedCommands } from './shell/wrappers'
import { hostOf } from './tool-rules'

const INTERPRETERS =
  setOf(`sh bash zsh dash ksh ash fish pwsh powershell cmd wsl node deno tsx ts-node python python3
  ruby perl php lua osascript java`)

/** Programs that the right arguments turn to running code, or to destroying or sending away anything. */
const DANGEROUS = setOf(`eval source . exec env xargs sudo su doas export declare alias trap awk gawk sed find
  sort rg printf test [ tar rm rmdir mv dd shred truncate chmod chown chgrp ln kill pkill killall mkfs fdisk
  mount shutdown reboot systemctl launchctl crontab curl wget ssh scp rsync nc psql mysql sqlite3 mongosh redis-cli`)

const DANGEROUS_VERBS = setOf(`push reset clean restore checkout rebase config filter-branch publish unpublish
  exec dlx x rm rmi remove delete destroy drop prune apply api eval`)

/** Programs that do many things, so that a rule must say which. */
const MULTI_TOOLS =
  setOf(`git gh npm pnpm yarn bun npx bunx uv uvx pip pipx poetry cargo go make just docker podman
  docker-compose kubectl helm terraform aws gcloud az dotnet mvn gradle gradlew bundle rake composer brew apt apt-get`)

/** Verbs, and programs, after which it takes one more word to say what is done. */
const NEEDS_OBJECT = setOf('run run-script compose stash remote worktree submodule pip tool gh aws gcloud az')

export function exactGrant(command: string): string {
  return `Bash(${escapeCommand(command.trim())})`
}

function escapeCommand(text: string): string {
  return text.replace(/[\\*()]/g, '\\$&')
}

export function partGrant(part: Part, script: Script): string {
  const prefix = part.exactOnly ? undefined : prefixOf(part.command)
  if (prefix) return `Bash(${escapeCommand(prefix.map(({ text }) => quote(text)).join(' '))} *)`
  // Alone, `sh` or `rm $x` would stand for whatever it is fed.
  return exactGrant(part.fed || /[$`]/.test(part.source) ? script.source : part.source)
}

/** The leading words that say what a command does, if any arguments may follow them. */
function prefixOf(command: readonly Arg[]): readonly Arg[] | undefined {
  const name = programOf(command).replace(/(?<=^python|^pip)[\d.]+$/, '')
  const [, verb = '', object = ''] = command.map(({ text }) => text)
  const runsOthers = wrappedCommands(command).length > 0 || embeddedCode(command, undefined).length > 0
  const isSetting = /^\w+=/.test(command[0]?.text ?? '')
  const startsContainer = /^(?:docker|podman)/.test(name) && [verb, object].includes('run')
  if (INTERPRETERS.has(name) || DANGEROUS.has(name) || runsOthers || isSetting || startsContainer)
    return undefined
  if (!MULTI_TOOLS.has(name)) return command.slice(0, 1)
  const length = NEEDS_OBJECT.has(name) || NEEDS_OBJECT.has(verb) ? 3 : 2
  const words = command.slice(1, length)
  const isNarrow = ({ kind, text }: Arg): boolean =>
    kind === 'literal' &&
    /^[\w@][\w@:./-]*$/.test(text) &&
    !DANGEROUS_VERBS.has(text) &&
    !INTERPRETERS.has(text)
  return words.length === length - 1 && words.every(isNarrow) ? command.slice(0, length) : undefined
}

export function pathGrant(tool: 'Read' | 'Edit', path: string, isFolder: boolean): string {
  // Brackets keep a last space from being trimmed off the rule.
  const pattern = path.replace(/[\\*?[\](){}]/g, '\\$&').replace(/\s$/, '[$&]')
  return `${tool}(/${isFolder ? `${pattern.replace(/\/$/, '')}/**` : pattern})`
}

export function toolGrant({ name, input }: Call): string {
  return name === 'WebFetch' ? `WebFetch(domain:${hostOf(input.url) ?? ''})` : name
}
