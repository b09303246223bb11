import { createHash } from 'node:crypto'

/** The API's limit on a tool's name. */
const MAX_NAME_CHARS = 128
const HASH_CHARS = 8

/**
 * What the names of a server's tools start with. No prefix starts with another, so that a server called
 * `a__b` cannot take the names of `a`, and with them the permission rules written for it.
 */
export function toolPrefix(server: string, allServers: readonly string[]): string {
  const name = distinctName(server, allServers, MAX_NAME_CHARS / 2)
  const isShadowed = allServers.some(
    (other) => clean(other) !== name && `${name}__`.startsWith(`${clean(other)}__`),
  )
  return `mcp__${isShadowed ? hashed(server, name.replaceAll('_', '-'), MAX_NAME_CHARS / 2) : name}__`
}

export function toolName(prefix: string, tool: string, allTools: readonly string[]): string {
  return prefix + distinctName(tool, allTools, MAX_NAME_CHARS - prefix.length)
}

/** A name that is too long, or clashes once cleaned, ends in a hash, which no order of listing changes. */
function distinctName(name: string, all: readonly string[], maxChars: number): string {
  const cleaned = clean(name)
  const clashes = cleaned !== name && all.some((other) => other !== name && clean(other) === cleaned)
  return clashes || cleaned.length > maxChars ? hashed(name, cleaned, maxChars) : cleaned
}

function clean(name: string): string {
  return name.replace(/[^\w-]/gu, '_')
}

function hashed(original: string, stem: string, maxChars: number): string {
  const hash = createHash('sha256').update(original).digest('hex').slice(0, HASH_CHARS)
  return `${stem.slice(0, maxChars - HASH_CHARS - 1)}-${hash}`
}
