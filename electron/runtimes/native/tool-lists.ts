import type { Definition } from '#shared/definitions'
import { parseRule } from '#shared/rules'

/** Whether a definition's `tools`, or what it implies, takes in one of the session's tools. */
export function isWanted(toolName: string, definition: Definition | null, hasMemory = false): boolean {
  if (!definition?.tools) return true
  const servers = (definition.mcpServers ?? []).flatMap((server) =>
    typeof server === 'string' ? [`mcp__${server}`] : [],
  )
  return isListed(toolName, [
    ...definition.tools,
    ...servers,
    ...(hasMemory ? ['Read', 'Write', 'Edit'] : []),
  ])
}

export function isDisallowed(toolName: string, definition: Definition | null): boolean {
  return isListed(toolName, definition?.disallowedTools ?? [])
}

/** Whether a list names a tool, by itself or with its whole server. */
function isListed(toolName: string, list: readonly string[]): boolean {
  const name = toolName.toLowerCase()
  return list.some((written) => {
    const listed = (parseRule(written)?.tool ?? written).toLowerCase().replace(/^task$/, 'agent')
    if (listed.endsWith('*')) return name.startsWith(listed.slice(0, -1))
    return listed === name || (listed.startsWith('mcp__') && name.startsWith(`${listed}__`))
  })
}
