import { attachmentsOf } from '#shared/attachments'
import { word } from '#shared/language/coded'
import { describeRewind } from '#shared/rewind'
import { shortId } from '#shared/ids'
import type { Agent } from '#shared/sessions'
import { oneLine, plural } from '#shared/text'
import { textOf, type Content, type Entry, type MessageEntry, type ReplyBlock } from '#shared/transcript'
import { describeCost, promptTokens, type Usage } from '#shared/usage'
import type { Exported, ExportFile } from './exported'

const SPEAKERS: Record<MessageEntry['origin'], string> = {
  user: 'User',
  task: 'Task',
  report: 'Report',
  agent: 'Another agent',
  system: 'System',
}
const RESULTS = { ok: 'Result', error: 'Error', denied: 'Denied', interrupted: 'Interrupted' }

/** One document: the tree, then each agent's transcript. */
export function markdownFile(exported: Exported): ExportFile {
  return { path: `${exported.session.id}.md`, text: sections(exported) }
}

async function* sections({ session, members }: Exported): AsyncGenerator<string> {
  // Not the depth, which starts again at a teammate.
  const levels = new Map<Agent['parentId'], number>([[null, -1]])
  for (const { agent } of members) levels.set(agent.id, (levels.get(agent.parentId) ?? 0) + 1)
  const tree = members.map(
    ({ agent }) => `${'  '.repeat(levels.get(agent.id) ?? 0)}- ${nameOf(agent)}: ${describeState(agent)}`,
  )
  const details = `${literal(session.cwd)}, ${new Date(session.createdAt).toISOString()}, ${describeUsage(session.usage)}`
  yield paragraphs([`# ${literal(session.title)}`, details, tree.join('\n')])
  for (const { agent, pages } of members) {
    yield paragraphs([`## ${nameOf(agent)}`, `${literal(agent.model)}, ${describeUsage(agent.usage)}`])
    for await (const page of pages()) yield paragraphs(page.flatMap(describeEntry))
  }
}

function nameOf({ id, parentId, type, description }: Agent): string {
  return literal(parentId ? `${description} (${type}, ${shortId(id)})` : 'Lead')
}

function describeState({ state, denials }: Agent): string {
  return denials > 0 ? `${state}, ${plural(denials, 'denial')}` : state
}

function describeUsage(usage: Usage): string {
  if (usage.isUnreported) return 'usage not reported'
  const read = plural(promptTokens(usage), 'token')
  return `${read} in, ${usage.outputTokens.toLocaleString('en')} out, cost ${describeCost(usage)}`
}

function describeEntry(entry: Entry): string[] {
  switch (entry.kind) {
    case 'message':
      return [
        `**${SPEAKERS[entry.origin]}**`,
        quoted(entry.display ?? textOf(entry.content)),
        ...attachmentsOf(entry).flatMap((file) =>
          file.kind === 'text' ? [`**Attached** ${literal(file.name)}`, fenced(file.text)] : [],
        ),
        ...images(entry.content),
      ]
    case 'reply':
      return entry.content.flatMap(describeBlock)
    case 'result':
      return [
        `**${RESULTS[entry.status]}** of ${literal(entry.callId)}`,
        fenced(textOf(entry.content)),
        ...(entry.diff ? [fenced(entry.diff, 'diff')] : []),
        ...images(entry.content),
      ]
    case 'notice':
      return [`*${literal(entry.text)}*`]
    case 'hook':
      return [`**${entry.event} hook**: ${entry.outcome}`, fenced(`${entry.command}\n${entry.output}`)]
    case 'compaction':
      return ['**Compacted**', quoted(entry.summary)]
    case 'handoff':
      return [`*${literal(`Handed over from ${entry.from} to ${entry.to}.`)}*`]
    case 'rewind':
      return [`**${word(describeRewind(entry))}**`, ...entry.restored.map((path) => `- ${literal(path)}`)]
    case 'inherited':
      return ["*It begins with its parent's conversation.*"]
    default:
      return []
  }
}

function describeBlock(block: ReplyBlock): string[] {
  if (block.type === 'text') return ['**Assistant**', quoted(block.text)]
  if (block.type === 'thinking') return block.thinking ? ['**Thinking**', quoted(block.thinking)] : []
  if (block.type !== 'tool_use') return []
  return [
    `**${literal(block.name)}** call ${literal(block.id)}`,
    fenced(JSON.stringify(block.input, null, 2), 'json'),
  ]
}

function images(content: Content[]): string[] {
  return content.flatMap((block) =>
    block.type === 'image' ? [`*An image (${block.source.media_type})*`] : [],
  )
}

function paragraphs(texts: string[]): string {
  return texts.map((text) => `${text}\n\n`).join('')
}

/** On one line, with nothing in it read as Markdown or HTML. */
function literal(text: string): string {
  return oneLine(text, 2000).replace(/[\\`*[\]<>#|~&]|\b_|_\b/g, '\\$&')
}

/**
 * A quotation ends any heading or fence left open in it, so no message can swallow the rest. One that may hold HTML
 * or an image is shown as source, since a viewer would hide, run or fetch those.
 */
function quoted(text: string): string {
  return /<[a-z/!?]|!\[/i.test(text) ? fenced(text, 'markdown') : text.trim().replace(/^/gm, '> ')
}

function fenced(text: string, language = ''): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`
}
