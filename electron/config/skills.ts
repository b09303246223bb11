import { basename, dirname, join, relative, sep } from 'node:path'
import { problemAt, type Problem } from '#shared/definitions'
import { coded } from '#shared/language/coded'
import type { Context, Origin } from './context'
import { firstOfEachName } from './named'
import type { LoadedPlugin } from './plugins'
import type { Skill } from './profile'
import { projectFoldersNamed } from './project-folders'
import { findMarkdown, isMarkdown, isReadme, listFolder, type FolderEntry } from './reading/folders'
import { readSkill, type SkillFile } from './skill'

interface Shelf {
  origin: Origin
  skills: string[]
  commands: string[]
}

/** Unlike agents, a user's skills go before a project's. Within a scope, skills go before commands. */
export async function loadSkills(plugins: LoadedPlugin[], context: Context): Promise<Skill[]> {
  const { managedFolder, configFolder, problems } = context
  const inFolder = (folder: string, origin: Origin): Shelf => ({
    origin,
    skills: [join(folder, 'skills')],
    commands: [join(folder, 'commands')],
  })
  const shelves: Shelf[] = [
    inFolder(join(managedFolder, '.claude'), { scope: 'managed' }),
    inFolder(configFolder, { scope: 'user' }),
    {
      origin: { scope: 'project' },
      skills: await projectFoldersNamed('skills', context),
      commands: await projectFoldersNamed('commands', context),
    },
    ...plugins.map((plugin): Shelf => ({
      origin: { scope: 'plugin', plugin },
      skills: plugin.skillFolders,
      commands: plugin.commandPaths,
    })),
  ]
  const found = await Promise.all(
    shelves.flatMap(({ origin, skills, commands }) => [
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
        const message = coded('skill.misplaced')
        if (skills.length === 0) problems.push(problemAt(path, 'warning', message))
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
