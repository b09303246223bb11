import { dirname } from 'node:path'
import { EFFORTS } from '#shared/models'
import { oneLine } from '#shared/text'
import { holdForTrust, type Context, type Origin } from './context'
import { skillTexts } from './grants'
import { readHooks } from './hooks'
import { withSlashes } from '../platform/paths'
import type { Skill } from './profile'
import { warnOfUnused, withoutUnset } from './reading/field'
import { parseMarkdown } from './reading/frontmatter'
import { readNames } from './reading/lists'
import { readText } from '../platform/text-file'
import { readKnownModel } from './values'

const KEYS = `name description when_to_use argument-hint arguments disable-model-invocation user-invocable
  allowed-tools disallowed-tools model effort context agent background hooks`.split(/\s+/)
/** Facts about a skill that ask nothing of the program that runs it. */
const DESCRIPTIVE_KEYS = ['license', 'version', 'author', 'metadata', 'compatibility', 'tags', 'category']
const MAX_DESCRIPTION_CHARS = 1536

export interface SkillFile extends Origin {
  path: string
  kind: 'skill' | 'command'
  /** From its place: a skill's folder, or a command's path. */
  name: string
}

export async function readSkill(file: SkillFile, context: Context): Promise<Skill | undefined> {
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
