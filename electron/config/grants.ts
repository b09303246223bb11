import type { Hook, McpServer } from '#shared/definitions'
import { coded, word, type Coded } from '#shared/language/coded'
import type { Grant, GrantKind } from '#shared/trust'
import { inlineCommands } from './expand-skill'
import type { Skill } from './profile'

// How the things that wait for trust are written out for the person who decides.

/** The texts of what one file holds, by kind. */
export type GrantTexts = Partial<Record<GrantKind, string[]>>

const SECRET_NAME = /token|key|secret|password|authorization/i
const OPAQUE_VALUE = /^((?:Bearer |Basic )?[\w-]{4})[\w+=-]{16,}$/

export function grantsIn(file: string, texts: GrantTexts): Grant[] {
  return (Object.keys(texts) as GrantKind[]).flatMap((kind) =>
    (texts[kind] ?? []).map((text) => ({ kind, text, file })),
  )
}

export function hookText({ event, matcher, command, args }: Hook): string {
  return `${event}${matcher ? ` ${matcher}` : ''}: ${args ? commandLine(command, args) : command}`
}

export function serverText(server: McpServer): string {
  const lines =
    server.transport === 'stdio'
      ? [
          commandLine(server.command, server.args),
          ...variableTexts(server.env),
          server.cwd && `cwd: ${server.cwd}`,
        ]
      : [server.url, ...variableTexts(server.headers, ': ')]
  return `${server.name}: ${lines.filter(Boolean).join('\n  ')}`
}

/** A token is cut short. Any other value is whole, since a variable can name a program to run. */
export function variableTexts(variables: Record<string, string>, separator = '='): string[] {
  return Object.entries(variables).map(
    ([name, value]) =>
      name + separator + (SECRET_NAME.test(name) ? value.replace(OPAQUE_VALUE, '$1…') : value),
  )
}

export function skillTexts({ allowedTools, hooks, body }: Skill): GrantTexts {
  return { rule: allowedTools, hook: hooks.map(hookText), command: inlineCommands(body) }
}

function commandLine(program: string, args: string[]): string {
  return [program, ...args].map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word))).join(' ')
}

/** A phrase for each kind in each file, such as "2 hooks in .claude/settings.json". */
export function summarise(grants: Grant[]): Coded[] {
  const groups = [...Map.groupBy(grants, ({ kind, file }) => `${kind} ${file}`).values()]
  const phrases = groups.flatMap((group) =>
    group.map(({ kind, text, file }) => coded(`grant.${kind}`, { count: group.length, text, file })),
  )
  const distinct = new Map(phrases.map((phrase) => [word(phrase), phrase]))
  return [...distinct].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, phrase]) => phrase)
}
