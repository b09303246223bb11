import { HOOK_EVENTS, type Hook, type HookEvent } from '#shared/definitions'
import { messageOf } from '#shared/errors'
import { coded } from '#shared/language/coded'
import { parseRule } from '#shared/rules'
import { TOOL_NAMES } from '#shared/tool-calls'
import { fold, withoutUnset, type Field } from './reading/field'
import { isTerminalHook } from './terminal-hook'

const TOOL_EVENTS: readonly HookEvent[] = [
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'PermissionRequest',
  'PermissionDenied',
]

/** Flattens a `hooks` value: events, each with matcher groups, each with hooks. */
export function readHooks(hooks: Field, pluginRoot?: string): Hook[] {
  const unsupported: Field[] = []
  const found = hooks.entries().flatMap((groups) => {
    const event = HOOK_EVENTS.find((name) => fold(name) === fold(groups.key))
    if (event) return groups.items().flatMap((group) => readGroup(group, event))
    if (groups.items().length > 0 && !/^[_$/]/.test(groups.key)) unsupported.push(groups)
    return []
  })
  unsupported[0]?.warn(
    coded('hook.unsupported-events', {
      events: unsupported.map(({ key }) => key).join(', '),
      known: HOOK_EVENTS.join(', '),
    }),
  )
  return found.map((hook) => withoutUnset({ ...hook, pluginRoot }))
}

function readGroup(group: Field, event: HookEvent): Hook[] {
  const hooks = group.get('hooks')
  if (!hooks.isSet) {
    group.fail(coded('hook.no-list', { event }))
    return []
  }
  const matcherField = group.get('matcher')
  if (!isUsableMatcher(matcherField)) return []
  const matcher = matcherField.text()
  if (TOOL_EVENTS.includes(event)) warnOfNearMisses(matcherField)
  return hooks.items().flatMap((hook) => readHook(hook, event, matcher) ?? [])
}

function isUsableMatcher(field: Field): boolean {
  const matcher = field.value ?? ''
  if (typeof matcher !== 'string') {
    field.fail(coded('hook.matcher-not-text'))
    return false
  }
  if (/^\w+\(.*[ *:].*\)$/.test(matcher) && !matcher.includes('.*')) {
    field.warn(coded('hook.matcher-is-rule', { matcher }))
  }
  try {
    if (matcher.trim() !== '*') new RegExp(matcher)
    return true
  } catch (error) {
    field.fail(coded('hook.invalid-matcher', { cause: messageOf(error) }))
    return false
  }
}

/** Names in a plain list must be exact, and a guard that never fires looks just like one that passes. */
function warnOfNearMisses(field: Field): void {
  const matcher = field.text() ?? ''
  if (!/^[\w\-,| ]+$/.test(matcher)) return
  const names = matcher.split(/[,|]/).map((name) => name.trim())
  for (const name of names) {
    const isServer = /^mcp__(?!.+__.)/.test(name)
    const meant = isServer
      ? `${name.replace(/__$/, '')}__.*`
      : TOOL_NAMES.find((tool) => fold(tool) === fold(name))
    if (meant && !names.includes(meant)) field.warn(coded('hook.matches-no-tool', { name, meant }))
  }
}

function readCondition(field: Field, event: HookEvent): string | undefined {
  const rule = field.text()
  if (rule === undefined) return undefined
  if (!TOOL_EVENTS.includes(event)) {
    field.warn(coded('hook.if-without-call', { event }))
  } else if (!parseRule(rule)) {
    field.warn(coded('hook.invalid-if'))
  }
  return rule
}

function readHook(hook: Field, event: HookEvent, matcher: string | undefined): Hook | undefined {
  if (!hook.expectRecord()) return undefined
  const type = hook.get('type').text() ?? 'command'
  if (fold(type) !== 'command') {
    hook.warn(coded('hook.unsupported-type', { type, event }))
    return undefined
  }
  const command = hook.get('command').text()
  if (command === undefined) {
    hook.fail(coded('hook.no-command', { event }))
    return undefined
  }
  // It brings Claude Code's prompts to the inbox, where Treeline's own are already.
  if (isTerminalHook(command)) return undefined
  const args = hook.get('args')
  return {
    event,
    matcher,
    command,
    args: args.isSet ? args.texts() : undefined,
    timeoutSeconds: hook.get('timeout').positiveNumber(),
    if: readCondition(hook.get('if'), event),
    async: hook.get('async').flag(),
    blockOnFailure: fold(hook.get('onFailure').text() ?? '') === 'block' ? true : undefined,
    source: hook.source.path,
  }
}
