import { basename, dirname, join, relative, sep } from 'node:path'
import { problemAt, type Problem } from '#shared/definitions'
import { coded } from '#shared/language/coded'
import { EFFORTS } from '#shared/models'
import { oneLine, wordList } from '#shared/text'
import { withSlashes } from '../platform/paths'
import { readText } from '../platform/text-file'
import {
  firstOfEachName,
  holdForTrust,
  projectFoldersNamed,
  readKnownModel,
  type Context,
  type Origin,
} from './context'
import { skillTexts } from './grants'
import { readHooks } from './hooks'
import type { LoadedPlugin } from './plugins'
import type { Skill } from './profile'
import { readNames, warnOfUnused, withoutUnset } from './reading/field'
import { findMarkdown, isMarkdown, isReadme, listFolder, type FolderEntry } from './reading/folders'
import { parseMarkdown } from './reading/frontmatter'

interface SkillSource {
  origin: Origin
  skills: string[]
  commands: string[]
}

/** Unlike agents, a user's skills go before a project's. Within a scope, skills go before commands. */
export async function loadSkills(plugins: LoadedPlugin[], context: Context): Promise<Skill[]> {
  const { managedFolder, configFolder, problems } = context
  const inFolder = (folder: string, origin: Origin): SkillSource => ({
    origin,
    skills: [join(folder, 'skills')],
    commands: [join(folder, 'commands')],
  })
  const sources: SkillSource[] = [
    inFolder(join(managedFolder, '.claude'), { scope: 'managed' }),
    inFolder(configFolder, { scope: 'user' }),
    {
      origin: { scope: 'project' },
      skills: await projectFoldersNamed('skills', context),
      commands: await projectFoldersNamed('commands', context),
    },
    ...plugins.map((plugin): SkillSource => ({
      origin: { scope: 'plugin', plugin },
      skills: plugin.skillFolders,
      commands: plugin.commandPaths,
    })),
  ]
  const found = await Promise.all(
    sources.flatMap(({ origin, skills, commands }) => [
      ...skills.map((folder) => findSkills(folder, origin, problems)),
      ...commands.map((path) => findCommands(path, origin, problems)),
    ]),
  )
  const files = new Map(found.flat().map((file) => [file.path, file]))
  const skills = await Promise.all(Array.from(files.values(), (file) => readSkill(file, context)))

  const { kept, hidden } = firstOfEachName(skills.flatMap((skill) => skill ?? []))
  for (const { name, path } of hidden) {
    const winner = kept.find((skill) => skill.name === name)?.path ?? ''
    problems.push(problemAt(path, 'warning', coded('skill.hidden', { name, winner })))
  }
  return kept
}

/** The skills in a folder's subfolders. A plugin may also name one skill's own folder. */
async function findSkills(folder: string, origin: Origin, problems: Problem[]): Promise<SkillFile[]> {
  const skillIn = (entries: FolderEntry[]): SkillFile[] =>
    entries
      .filter(({ path }) => basename(path).toLowerCase() === 'skill.md')
      .slice(0, 1)
      .map(({ path }) => ({ ...origin, path, kind: 'skill', name: basename(dirname(path)) }))

  const entries = await listFolder(folder, problems)
  if (origin.plugin && skillIn(entries).length > 0) return skillIn(entries)
  const found = await Promise.all(
    entries
      .filter(({ path, isFolder }) => isFolder || (isMarkdown(path) && !isReadme(path)))
      .map(async ({ path, isFolder }) => {
        const skills = isFolder ? skillIn(await listFolder(path, problems)) : []
        if (skills.length === 0) problems.push(problemAt(path, 'warning', coded('skill.misplaced')))
        return skills
      }),
  )
  return found.flat()
}

/** `commands/git/push.md` is `git:push`. */
async function findCommands(place: string, origin: Origin, problems: Problem[]): Promise<SkillFile[]> {
  const [folder, paths] = isMarkdown(place)
    ? [dirname(place), [place]]
    : [place, await findMarkdown(place, problems)]
  return paths
    .filter((path) => basename(path) !== 'README.md')
    .map((path) => ({
      ...origin,
      path,
      kind: 'command',
      name: relative(folder, path).slice(0, -'.md'.length).replaceAll(sep, ':').replace(/\s+/g, '-'),
    }))
}

const KEYS =
  wordList(`name description when_to_use argument-hint arguments disable-model-invocation user-invocable
  allowed-tools disallowed-tools model effort context agent background hooks`)
/** Facts about a skill that ask nothing of the program that runs it. */
const DESCRIPTIVE_KEYS = ['license', 'version', 'author', 'metadata', 'compatibility', 'tags', 'category']
const MAX_DESCRIPTION_CHARS = 1536

interface SkillFile extends Origin {
  path: string
  kind: 'skill' | 'command'
  /** From its place: a skill's folder, or a command's path. */
  name: string
}

async function readSkill(file: SkillFile, context: Context): Promise<Skill | undefined> {
  const { path, scope, plugin } = file
  const { text } = await readText(path, context.problems)
  const markdown = text === undefined ? undefined : parseMarkdown(text, path, KEYS, context.problems)
  if (!markdown) return undefined
  const { fields } = markdown
  warnOfUnused(fields.entriesOtherThan([...KEYS, ...DESCRIPTIVE_KEYS]))

  const body = markdown.body.trim()
  const writtenName = fields.get('name').text() ?? ''
  // A name with spaces is a title, which could not be typed after a slash.
  const name = file.kind === 'skill' && /^\S+$/.test(writtenName) ? writtenName : file.name
  const summary =
    fields.get('description').text() ?? oneLine(body.split('\n', 1).join().replace(/^#+/, ''), 250)
  const withFolders = (rule: string): string =>
    rule
      .replaceAll('${CLAUDE_SKILL_DIR}', () => withSlashes(dirname(path)))
      .replaceAll('${CLAUDE_PLUGIN_ROOT}', (written) => withSlashes(plugin?.root ?? written))

  const skill: Skill = withoutUnset({
    name: plugin && !name.startsWith(`${plugin.name}:`) ? `${plugin.name}:${name}` : name,
    description: oneLine(`${summary} ${fields.get('when_to_use').text() ?? ''}`, MAX_DESCRIPTION_CHARS),
    scope,
    path,
    body,
    argumentHint: fields.get('argument-hint').text(),
    argumentNames: readNames(fields.get('arguments')),
    modelInvocable: fields.get('disable-model-invocation').flag() !== true,
    userInvocable: fields.get('user-invocable').flag() !== false,
    allowedTools: readNames(fields.get('allowed-tools')).map(withFolders),
    disallowedTools: readNames(fields.get('disallowed-tools')).map(withFolders),
    model: readKnownModel(fields.get('model'), context),
    effort: fields.get('effort').choice(EFFORTS),
    fork: fields.get('context').choice(['fork', 'inline']) === 'fork',
    agent: fields.get('agent').text(),
    background: fields.get('background').flag(),
    hooks: readHooks(fields.get('hooks'), plugin?.root),
    trusted: true,
    pluginRoot: plugin?.root,
  })
  return scope === 'project' && !context.trusted ? withholdUntilTrusted(skill, context) : skill
}

function withholdUntilTrusted(skill: Skill, context: Context): Skill {
  holdForTrust(skillTexts(skill), skill.path, context)
  return { ...skill, allowedTools: [], hooks: [], trusted: false }
}
