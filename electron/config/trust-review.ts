import { hash } from 'node:crypto'
import { readdir } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { GRANT_KINDS, type Grant, type TrustReview } from '#shared/trust'
import { AGENT_FILE_NAMES, agentFileGrants, concerns } from './agent-files'
import { createContext, isTrusted, type ContextRequest } from './context'
import { grantsIn, hookText, serverText, skillTexts } from './grants'
import { loadInstructions } from './instructions'
import { loadProfile } from './load-profile'
import { isWithin, lineage, shownPath } from '../platform/paths'
import type { Profile } from './profile'
import { findProject } from '../git/project'

const MAX_FOLDERS = 20_000
const MAX_CONFIGURED = 200
const BATCH = 64
const CONFIG_NAMES = new Set(['.claude', '.mcp.json', ...AGENT_FILE_NAMES])
const INSTRUCTION_NAMES = new Set(['claude.md', 'claude.local.md', 'agents.md'])
const NOT_WORKED_IN = new Set(['.git', '.claude', 'node_modules', ...AGENT_FILE_NAMES])

/** All that trusting `path` would turn on, for a session in any folder that the trust covers. */
export async function reviewTrust(path: string, request: ContextRequest): Promise<TrustReview> {
  const { cwd, trustFolder: folder, home, trusted } = await createContext(path, request)
  const { configured, instructed, isPartial } = await findConfigured(folder)
  const found: Grant[][] = []
  for (const start of new Set([cwd, ...configured])) found.push(await grantsAt(start, folder, request))
  for (const start of instructed) found.push(await instructionGrantsAt(start, folder, request))
  // Some agents look upwards as well. What is in the home folder is the user's own.
  for (const start of new Set([...lineage(cwd), ...configured].filter((each) => each !== home)))
    found.push(renamed(await agentFileGrants(start, !isWithin(start, folder)), start, folder))
  const distinct = new Map(found.flat().map((grant) => [JSON.stringify(grant), grant]))
  // Files are read at once and finish in any order.
  const grants = [...distinct.values()].sort(
    (a, b) =>
      GRANT_KINDS.indexOf(a.kind) - GRANT_KINDS.indexOf(b.kind) ||
      a.file.localeCompare(b.file) ||
      a.text.localeCompare(b.text),
  )
  const digest = hash('sha256', JSON.stringify([folder, grants]))
  return { path: cwd, folder, trusted, grants, isPartial, digest }
}

/** An outside agent reads a folder's files by itself, so it may not start there while any of these wait. */
export async function awaitingTrust(
  runtime: string,
  path: string,
  request: ContextRequest,
): Promise<Grant[]> {
  if (isTrusted(await findProject(path), request.trustedFolders)) return []
  return (await reviewTrust(path, request)).grants.filter((grant) => concerns(runtime, grant))
}

/**
 * The folders with configuration of their own, and those with only instructions, shallowest first. Trust follows no
 * link, so neither does this.
 */
async function findConfigured(
  top: string,
): Promise<{ configured: string[]; instructed: string[]; isPartial: boolean }> {
  const configured: string[] = []
  const instructed: string[] = []
  const folders = [top]
  // The list grows as it is walked. Folders are read in batches, since every turn of an outside agent waits for this.
  for (let done = 0; done < folders.length;) {
    const batch = folders.slice(done, done + BATCH)
    const listed = await Promise.all(
      batch.map(async (folder) => ({
        folder,
        entries: await readdir(folder, { withFileTypes: true }).catch(() => []),
      })),
    )
    for (const { folder, entries } of listed) {
      if (done++ >= MAX_FOLDERS || configured.length + instructed.length >= MAX_CONFIGURED)
        return { configured, instructed, isPartial: true }
      const names = entries.map(({ name }) => name.toLowerCase())
      if (names.some((name) => CONFIG_NAMES.has(name))) configured.push(folder)
      else if (names.some((name) => INSTRUCTION_NAMES.has(name))) instructed.push(folder)
      for (const entry of entries)
        if (entry.isDirectory() && !NOT_WORKED_IN.has(entry.name)) folders.push(join(folder, entry.name))
    }
  }
  return { configured, instructed, isPartial: false }
}

async function grantsAt(cwd: string, folder: string, request: ContextRequest): Promise<Grant[]> {
  const load = (trustedFolders: string[]): Promise<Profile> =>
    loadProfile({ ...request, trustedFolders, options: { cwd }, builtIns: [] })
  const untrusted = await load([])
  const grants = renamed(untrusted.withheld, untrusted.trustFolder, folder)
  if (!grants.some(({ kind }) => kind === 'plugin')) return grants
  const already = new Set(pluginGrants(untrusted).map((grant) => JSON.stringify(grant)))
  const brought = pluginGrants(await load([folder, untrusted.trustFolder]))
  return [...grants, ...brought.filter((grant) => !already.has(JSON.stringify(grant)))]
}

async function instructionGrantsAt(cwd: string, folder: string, request: ContextRequest): Promise<Grant[]> {
  const context = await createContext(cwd, { ...request, trustedFolders: [] })
  await loadInstructions(context)
  return renamed(context.awaitingTrust, context.trustFolder, folder)
}

/** A repository below the folder names its files from its own top. */
function renamed(grants: Grant[], top: string, folder: string): Grant[] {
  return grants.map((grant) => ({ ...grant, file: shownPath(resolve(top, grant.file), folder) }))
}

function pluginGrants({ hooks, mcpServers, skills }: Profile): Grant[] {
  return [
    ...hooks.flatMap((hook) => (hook.pluginRoot ? grantsIn(hook.source, { hook: [hookText(hook)] }) : [])),
    ...mcpServers.flatMap((server) =>
      server.pluginRoot ? grantsIn(server.source, { server: [serverText(server)] }) : [],
    ),
    ...skills.flatMap((skill) => (skill.pluginRoot ? grantsIn(skill.path, skillTexts(skill)) : [])),
  ]
}
