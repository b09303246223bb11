import { useState } from 'react'
import { findSkill } from '#shared/definitions'
import type { AgentId } from '#shared/ids'
import type { Offer } from '#shared/offer'
import { capabilitiesOf, type Agent, type Session } from '#shared/sessions'
import { BUILT_IN_COMMANDS, parseCommand } from '#shared/slash-commands'
import { useDraft, type TypedDraft } from '../../../ui/drafts'
import { useAction, type Action } from '../../../ui/hooks'
import { t } from '../../../ui/language'
import { useConfigFolder, useConfigReport } from '../../../data/config'
import { useOffer } from '../../../data/offer'
import { useOverview } from '../../../data/overview/store'
import { supervisor } from '../../../data/supervisor'
import { useAttachments, type Attachments } from '../../common/attachments/use-attachments'
import { completionsFor, type Completion } from '../../common/completion/completions'
import { builtInCommands, isSkill } from './slash-commands'

export interface Message extends Pick<Action, 'pending' | 'error'> {
  draft: TypedDraft
  attachments: Attachments
  offer: Offer | undefined
  completions: Completion[]
  canSend: boolean
  send: () => void
  /** The `/name` that kept the draft from being sent, until that is edited. */
  unknownCommand: string | undefined
  sendAnyway: () => void
  /** The fork that the last message started. */
  forkId: AgentId | undefined
}

/** The message that is being written to an agent, and what becomes of it: sent, carried out, or kept back. */
export function useMessage(agent: Agent, session: Session, draftKey: string = agent.id): Message {
  const { id } = agent
  const draft = useDraft(draftKey)
  const attachments = useAttachments(draftKey)
  const folder = useConfigFolder(session)
  const offer = useOffer(session)
  const { report } = useConfigReport(offer ? undefined : folder)
  const builtIns = builtInCommands(
    agent,
    capabilitiesOf(agent, session.capabilities),
    useOverview(({ app }) => app.models),
    offer,
    session.machine,
  )
  const usable = Object.entries(builtIns).filter(([, { refusal }]) => !refusal)
  const agentsOwn = offer?.commands.filter(({ name }) => !usable.some(([builtIn]) => builtIn === name)) ?? []
  const { run, pending, error } = useAction()
  const [forkId, setForkId] = useState<AgentId>()
  const [unknownName, setUnknownName] = useState<string>()

  const command = parseCommand(draft.text)
  const canSend = (draft.text.trim() !== '' || attachments.files.length > 0) && attachments.reading === 0

  const deliver = async (): Promise<void> => {
    const addressee = await supervisor.call('agents.send', {
      id,
      text: draft.text,
      attachments: attachments.toSend,
    })
    draft.clearSent()
    attachments.clearSent()
    setUnknownName(undefined)
    setForkId(addressee.id === id ? undefined : addressee.id)
  }
  const submit = async (): Promise<void> => {
    if (!command || findSkill(command.name, agentsOwn)) return deliver()
    const builtIn = command.builtIn && builtIns[command.builtIn]
    if (builtIn?.refusal) throw new Error(builtIn.refusal)
    if (command.builtIn && command.args !== '' && !BUILT_IN_COMMANDS[command.builtIn].takesArgs)
      throw new Error(t('This command takes no words after it. Send them by themselves.'))
    if (builtIn?.run) {
      await builtIn.run(command.args)
      draft.clearSent()
    } else if (builtIn || (!offer && (await isSkill(command.name, session.machine, folder, report))))
      await deliver()
    else setUnknownName(command.name)
  }

  return {
    draft,
    attachments,
    offer,
    completions: [
      ...usable.map(([name, view]) => ({ ...view, text: `/${name}` })),
      ...completionsFor(offer ? { skills: agentsOwn } : report),
    ],
    canSend,
    send: () => {
      if (canSend) run(submit)
    },
    unknownCommand: command && command.name === unknownName ? `/${command.name}` : undefined,
    sendAnyway: () => {
      if (canSend) run(deliver)
    },
    forkId,
    pending,
    error,
  }
}
