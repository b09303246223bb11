import type { Capabilities } from '#shared/capabilities'
import { findSkill, type ConfigReport } from '#shared/definitions'
import { MODEL_ALIASES, resolveModel, type ModelTable } from '#shared/models'
import type { Offer } from '#shared/offer'
import type { Agent } from '#shared/sessions'
import type { BuiltInCommand } from '#shared/slash-commands'
import { foldName } from '#shared/text'
import { t } from '../../../ui/language'
import { showView } from '../../../data/navigation'
import { supervisor } from '../../../data/supervisor'
import type { Completion } from '../../common/completion/completions'
import { offeredModels } from './SessionSettings'

interface CommandView extends Omit<Completion, 'text'> {
  /** For one that the window carries out itself. The others go to the supervisor as they are typed. */
  run?: (args: string) => unknown
  /** Why this agent cannot take it. It is then not offered. */
  refusal?: string | false
}

/** How the window offers each built-in command to this agent. */
export function builtInCommands(
  { id, kind }: Agent,
  can: Capabilities,
  models: ModelTable,
  offer: Offer | undefined,
  machine: string | null,
): Record<BuiltInCommand, CommandView> {
  const listed = offeredModels(offer, models)
  const unless = (able: boolean): string | false => !able && t('This session’s runtime cannot do that.')
  return {
    fork: {
      hint: t('<directive>'),
      description: t('Start a background copy of this conversation'),
      refusal: kind === 'fork' ? t('A fork cannot fork.') : unless(can.fork),
    },
    compact: {
      hint: t('[focus]'),
      description: t('Summarise the conversation to free context'),
      refusal: unless(!offer),
    },
    clear: {
      description: t('Have the agent forget the conversation. The transcript stays'),
      refusal: unless(can.clear),
      run: () => supervisor.call('agents.clear', { id }),
    },
    model: {
      hint: t('<model>'),
      description: t('Change the session’s model'),
      refusal:
        kind === 'lead'
          ? unless(can.configure && listed.length > 0)
          : t('Only the lead’s model can be changed.'),
      choices: listed.map(({ value, label }) => ({
        text: MODEL_ALIASES.find((alias) => !offer && resolveModel(alias, models) === value) ?? value,
        description: label,
      })),
      run: async (name) => {
        if (name === '') throw new Error(t('Name a model, as in /model opus.'))
        const model = listed.find(({ label }) => foldName(label) === foldName(name))?.value ?? name
        await supervisor.call('sessions.configure', { id, model })
      },
    },
    agents: {
      description: t('Open the agent definitions'),
      refusal: machine === null ? unless(!offer) : t('The window edits only this machine’s definitions.'),
      run: () => showView('definitions'),
    },
  }
}

/** Rereads the folder if `known` lacks the skill, since it may have just been added. */
export async function isSkill(
  name: string,
  machine: string | null,
  cwd: string,
  known: ConfigReport | undefined,
): Promise<boolean> {
  const isIn = ({ skills }: ConfigReport): boolean => findSkill(name, skills) !== undefined
  if (known && isIn(known)) return true
  return supervisor.call('config.inspect', { options: { cwd }, machine }).then(isIn, () => false)
}
