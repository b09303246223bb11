import { hostOfGrant } from '#shared/sandbox'
import type { SandboxSettings } from '../../config/sandbox-settings'
import type { Policy } from '../policy'
import { readRequest } from '../request'
import { allowsPart, commandRules, rulesOf } from '../rules'

/** Whether `excludedCommands` covers every part of a command, so that nothing can ride out of the sandbox on one. */
export function isExcluded(command: string, { excludedCommands }: SandboxSettings, policy: Policy): boolean {
  if (excludedCommands.length === 0) return false
  const { script } = readRequest({ name: 'Bash', input: { command } }, policy)
  if (!script || script.obstacles.length > 0 || script.doubt) return false
  const texts = excludedCommands.map((each) => `Bash(${each.includes('*') ? each : `${each} *`})`)
  const rules = commandRules(
    rulesOf(
      texts.map((text) => ({ verdict: 'allow', text, source: '', root: '/' })),
      'allow',
    ),
  )
  const parts = script.parts.filter((part) => !part.nested && part.command[0]?.text !== 'cd')
  return parts.length > 0 && parts.every((part) => rules.some((rule) => allowsPart(rule, part)))
}

/** The hosts of the settings, of the user's answers, and of the rules for WebFetch. */
export function hostRules(
  settings: SandboxSettings,
  { rules }: Policy,
): Record<'allowed' | 'denied', string[]> {
  const fetched = (verdict: 'allow' | 'deny'): string[] =>
    rulesOf(rules, verdict).flatMap(({ tool, specifier = '' }) =>
      tool === 'WebFetch' ? (/^domain:\s*(.+)/i.exec(specifier)?.[1] ?? []) : [],
    )
  const granted = rulesOf(rules, 'allow').flatMap(({ text }) => hostOfGrant(text) ?? [])
  // Leave to fetch a page from this machine is no leave to reach its databases.
  const remote = fetched('allow').filter((host) => !/localhost$|^127\.|^\[|^0\./i.test(host))
  return {
    allowed: [...settings.allowedHosts, ...(settings.onlyListedHosts ? [] : [...granted, ...remote])],
    denied: [...settings.deniedHosts, ...fetched('deny')],
  }
}
