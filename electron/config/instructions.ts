import { dirname, join, relative, sep } from 'node:path'
import picomatch from 'picomatch'
import type { Problem } from '#shared/definitions'
import { coded } from '#shared/language/coded'
import type { Environment } from '#shared/session-options'
import { inMainCheckout, ownOrBorrowed, type Context } from './context'
import {
  expandInstruction,
  readInstruction,
  type InstructionContext,
  type RawInstruction,
} from './instruction-file'
import { isWithin, lineage } from '../platform/paths'
import type { Instruction, PathRule, Profile } from './profile'
import { readPhrases } from './reading/field'
import { findMarkdown } from './reading/folders'
import { parseMarkdown } from './reading/frontmatter'

type Instructions = Pick<Profile, 'instructions' | 'pathRules' | 'readsAgentsMd'>

/** A rules file with `paths` waits until a matching file is used. */
type Found = RawInstruction & { when?: Pick<PathRule, 'patterns' | 'root'> }

interface FolderFiles {
  folder: string
  main: Found[]
  rules: Found[]
  local: Found[]
}

/** Broadest first, so that the model reads the most specific instructions last. */
export async function loadInstructions(context: Context): Promise<Instructions> {
  const { managedFolder, configFolder, cwd, root, trustFolder, problems } = context
  // A worktree inside its main checkout has its own copy of that checkout's files.
  const folders = lineage(cwd)
    .filter((folder) => isWithin(folder, root) || !isWithin(folder, trustFolder))
    .reverse()
  const [personal, inFolders] = await Promise.all([
    Promise.all([
      readAll([join(managedFolder, 'CLAUDE.md')], undefined, context),
      readRules(findMarkdown(join(managedFolder, '.claude', 'rules'), problems), root, undefined, context),
      readAll([join(configFolder, 'CLAUDE.md')], undefined, context),
      readRules(findMarkdown(join(configFolder, 'rules'), problems), root, undefined, context),
    ]),
    Promise.all(folders.map((folder) => readFolder(folder, context))),
  ])

  const inProject = inFolders.filter(({ folder }) => isWithin(folder, root))
  const readsAgentsMd = inProject.every(({ main }) => main.length === 0)
  const project = await Promise.all(
    inFolders.map(async (files) => [
      ...(readsAgentsMd && inProject.includes(files)
        ? await readOwn(files.folder, ['AGENTS.md'], context)
        : files.main),
      ...files.rules,
      ...files.local,
    ]),
  )
  return { ...(await expandAll([...personal.flat(), ...project.flat()], context)), readsAgentsMd }
}

/**
 * What applies to a file, by its real path, beyond what loaded at the start: the CLAUDE.md files of the folders between the
 * working folder and it, then the rules whose `paths` match it. Faults in them are added to `problems`.
 */
export async function instructionsFor(
  file: string,
  profile: Profile,
  problems: Problem[] = [],
  env: Environment = {},
): Promise<Instruction[]> {
  const { cwd, root, readsAgentsMd } = profile
  const context = { ...profile, env, problems, awaitingTrust: [] }
  const folders = lineage(dirname(file)).filter((folder) => isWithin(folder, root) && !isWithin(cwd, folder))
  const found = await Promise.all(
    folders.reverse().map(async (folder) => {
      const read = (...names: string[]): Promise<Found[]> => readOwn(folder, names, context)
      const [main, local] = await Promise.all([
        read('CLAUDE.md', '.claude/CLAUDE.md'),
        read('CLAUDE.local.md'),
      ])
      return [...(main.length === 0 && readsAgentsMd ? await read('AGENTS.md') : main), ...local]
    }),
  )
  const loaded = new Set(profile.instructions.map(({ path }) => path))
  const { instructions } = await expandAll(
    found.flat().filter(({ path }) => !loaded.has(path)),
    context,
  )
  const rules = profile.pathRules.filter((rule) => covers(rule, file))
  return [...instructions, ...rules.map(({ path, text }) => ({ path, text }))]
}

function covers({ patterns, root }: PathRule, file: string): boolean {
  const route = relative(root, file).replaceAll(sep, '/')
  const matches = (pattern: string): boolean => {
    const glob = pattern.replace(/^!?(?:\.?\/)?|\/$/g, '')
    return glob !== '' && picomatch.isMatch(route, [glob, `${glob}/**`], { dot: true })
  }
  const last = isWithin(file, root) ? patterns.findLast(matches) : undefined
  return last !== undefined && !last.startsWith('!')
}

async function readFolder(folder: string, context: Context): Promise<FolderFiles> {
  const inProject = isWithin(folder, context.root)
  const confinedTo = inProject ? [context.root, context.trustFolder] : [folder]
  const claudeFolder = join(folder, '.claude')
  const isUsers = context.userFolders.includes(claudeFolder)
  const names = isUsers ? ['CLAUDE.md'] : ['CLAUDE.md', '.claude/CLAUDE.md']
  const localFolders = new Set([inProject ? inMainCheckout(folder, context) : folder, folder])
  const paths = names.map((name) => join(folder, name))
  const localPaths = Array.from(localFolders, (place) => join(place, 'CLAUDE.local.md'))
  const [main, rules, local] = await Promise.all([
    inProject ? readOwn(folder, names, context) : readAll(paths, confinedTo, context),
    inProject && !isUsers
      ? readRules(findOwnRules(join(claudeFolder, 'rules'), context), folder, confinedTo, context)
      : [],
    readAll(localPaths, confinedTo, context),
  ])
  return { folder, main, rules, local }
}

/** Files in one of the project's own folders. */
async function readOwn(
  folder: string,
  names: string[],
  context: InstructionContext & Pick<Context, 'cwd' | 'env'>,
): Promise<Found[]> {
  const paths = await Promise.all(names.map((name) => ownOrBorrowed(join(folder, name), context)))
  return readAll(paths, [context.root, context.trustFolder], context)
}

async function findOwnRules(folder: string, context: Context): Promise<string[]> {
  const own = await findMarkdown(folder, context.problems)
  const main = inMainCheckout(folder, context)
  if (main === folder || context.userFolders.includes(dirname(main))) return own
  const inMain = await findMarkdown(main, [])
  const chosen = await Promise.all(
    inMain.map((path) => ownOrBorrowed(join(folder, relative(main, path)), context)),
  )
  return [...own, ...inMain.filter((path) => chosen.includes(path))]
}

async function readAll(
  paths: string[],
  confinedTo: string[] | undefined,
  context: InstructionContext,
): Promise<Found[]> {
  const files = await Promise.all(paths.map((path) => readInstruction(path, confinedTo, context)))
  return files.flatMap((file) => file ?? [])
}

async function readRules(
  paths: Promise<string[]>,
  root: string,
  confinedTo: string[] | undefined,
  context: Context,
): Promise<Found[]> {
  const files = await readAll(await paths, confinedTo, context)
  return files.flatMap((file) => {
    const markdown = parseMarkdown(file.text, file.path, ['paths', 'description'], context.problems)
    if (!markdown) return []
    const patterns = readPhrases(markdown.fields.get('paths'))
    const globs = markdown.fields.get('globs')
    if (globs.isSet && patterns.length === 0) globs.warn(coded('instructions.globs'))
    const when = patterns.length > 0 ? { patterns, root } : undefined
    return { ...file, text: markdown.body, lineOffset: markdown.bodyOffset, when }
  })
}

async function expandAll(
  files: Found[],
  context: InstructionContext,
): Promise<Omit<Instructions, 'readsAgentsMd'>> {
  const included = new Set<string>()
  const instructions: Instruction[] = []
  const pathRules: PathRule[] = []
  // One at a time, so that a file which two others import always lands in the first.
  for (const { when, ...file } of files) {
    if (included.has(file.realPath)) continue
    const text = await expandInstruction(file, when ? new Set(included) : included, context)
    if (text === '') continue
    if (when) pathRules.push({ path: file.path, text, ...when })
    else instructions.push({ path: file.path, text })
  }
  return { instructions, pathRules }
}
