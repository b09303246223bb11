import { Languages, Pause, Play, Search, SunMoon, type LucideIcon } from 'lucide-react'
import { KOREAN } from '#shared/language/korean/index'
import type { Agent, Session } from '#shared/sessions'
import { LANGUAGE_CHOICES, setLanguage, setTheme, THEME_CHOICES } from '../../ui/appearance'
import { keyLabel } from '../../ui/keys'
import { STATE_LABELS, type ShownState } from '../../ui/labels'
import { t } from '../../ui/language'
import { withMachine } from '../../ui/machine'
import type { Command } from '../../ui/Menu'
import { baseName } from '../../ui/paths'
import { attempt, pauseAll } from '../../data/actions'
import { openAgent, showView, useNavigation } from '../../data/navigation'
import type { IndexedOverview } from '../../data/overview/overview'
import { liveSessions, sessionOf, shownStateOf, subtree } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { VIEW_COMMANDS, WINDOW_COMMANDS } from '../commands'
import { NO_FILTERS } from '../../features/archive/filters'
import { setFilters, setQuery } from '../../features/archive/store'
import { sessionCommands } from '../../features/sessions/SessionMenu'
import { groupOf } from '../../features/sessions/tree/layout'
import { setFilter } from '../../features/sessions/tree/store'
import { scorer, termsOf, type Terms } from './matching'

export interface Entry {
  id: string
  label: string
  detail?: string
  icon: LucideIcon | ShownState
  shortcut?: string
  terms: Terms
  act: () => void
}

interface Section {
  heading: string
  entries: Entry[]
  /** How many show before anything is typed. */
  atFirst: number
}

const MAX_MATCHES = 10

/**
 * The palette's entries when it opens. They are not updated, so that rows do not move while the user picks
 * one.
 */
export function gatherSections(): Section[] {
  const overview = useOverview.getState()
  const rank = (session: Session): number => Number(groupOf(session) === 'Needs you')
  const sessions = liveSessions(overview).sort((a, b) => rank(b) - rank(a) || b.updatedAt - a.updatedAt)
  const agents = sessions.flatMap((session) =>
    subtree(overview, session.leadId)
      .slice(1)
      .map((agent) => agentEntry(overview, agent, session)),
  )
  const commands = [...WINDOW_COMMANDS, pauseCommand(overview)].map(commandEntry)
  return [
    { heading: t('Sessions'), entries: sessions.map(sessionEntry), atFirst: 5 },
    ...selectionSection(overview),
    { heading: t('Views'), entries: VIEW_COMMANDS.map(commandEntry), atFirst: Infinity },
    { heading: t('Commands'), entries: [...commands, ...appearanceEntries()], atFirst: commands.length },
    { heading: t('Agents'), entries: agents, atFirst: 0 },
  ]
}

/** The sections with their matches, the one with the best match first, and last a search of the archive. */
export function narrow(sections: Section[], typed: string): Section[] {
  const query = typed.trim()
  if (!query)
    return sections.map((section) => ({ ...section, entries: section.entries.slice(0, section.atFirst) }))
  const score = scorer(query)
  const scored = sections.map((section) => {
    const matches = section.entries
      .map((entry) => ({ entry, score: score(entry.terms) }))
      .filter((match) => match.score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(0, MAX_MATCHES)
    return { ...section, entries: matches.map(({ entry }) => entry), best: matches[0]?.score ?? 0 }
  })
  return [
    ...scored.sort((a, b) => b.best - a.best),
    { heading: t('Archive'), entries: [searchEntry(query)], atFirst: 0 },
  ]
}

/** Either language finds a command, whichever the window is in. */
function commandEntry({ phrase, icon, shortcut, act }: Command): Entry {
  return {
    id: phrase,
    label: t(phrase),
    icon,
    shortcut: shortcut && keyLabel(shortcut),
    terms: termsOf(t(phrase), phrase, KOREAN[phrase]),
    act,
  }
}

function selectionSection(overview: IndexedOverview): Section[] {
  const { view, selectedId, visit } = useNavigation.getState()
  const agentId = view === 'agents' ? selectedId : (visit?.agentId ?? null)
  const session = sessionOf(overview, agentId)
  if (!session || !agentId) return []
  const heading = t('This session: {{title}}', { title: session.title })
  return [{ heading, entries: sessionCommands(session, agentId).map(commandEntry), atFirst: Infinity }]
}

function pauseCommand({ app: { spending } }: IndexedOverview): Command {
  const act = attempt(() => pauseAll(!spending.paused))
  return spending.paused
    ? { phrase: 'Resume all', icon: Play, act }
    : { phrase: 'Pause all', icon: Pause, act }
}

function appearanceEntries(): Entry[] {
  const entry = (setting: 'Theme' | 'Language', value: string, name: string): Omit<Entry, 'icon' | 'act'> => {
    const label = `${t(setting)}: ${name}`
    return { id: `${setting} ${value}`, label, terms: termsOf(label, setting, KOREAN[setting], value) }
  }
  return [
    ...THEME_CHOICES.map(({ value, label }) => ({
      ...entry('Theme', value, label),
      icon: SunMoon,
      act: () => setTheme(value),
    })),
    ...LANGUAGE_CHOICES.map(({ value, label }) => ({
      ...entry('Language', value, label),
      icon: Languages,
      act: () => setLanguage(value),
    })),
  ]
}

function sessionEntry({ id, leadId, title, project, state, machine }: Session): Entry {
  const detail = withMachine(baseName(project), machine)
  return {
    id,
    label: title,
    detail,
    icon: state,
    terms: termsOf(title, detail, STATE_LABELS[state], id.slice(0, 8)),
    act: jumpTo(leadId),
  }
}

function agentEntry(overview: IndexedOverview, agent: Agent, { title }: Session): Entry {
  const { id, name, type, description } = agent
  const label = description ? `${name ?? type}: ${description}` : (name ?? type)
  const state = shownStateOf(overview, agent)
  return {
    id,
    label,
    detail: title,
    icon: state,
    terms: termsOf(label, type, title, STATE_LABELS[state]),
    act: jumpTo(id),
  }
}

function jumpTo(id: Agent['id']): () => void {
  return () => {
    setFilter('')
    showView('agents')
    openAgent(id)
  }
}

function searchEntry(query: string): Entry {
  return {
    id: 'search',
    label: t('Search every transcript for “{{query}}”', { query }),
    icon: Search,
    terms: termsOf(query),
    act: () => {
      setFilters(NO_FILTERS)
      setQuery(query)
      showView('archive')
    },
  }
}
