import { ALL_CAPABILITIES, DEFAULT_RUNTIME } from '#shared/capabilities'
import type { NativeHost, Preflight } from '../native-host'
import type { Runtime } from '../runtime'
import { LiveSession } from './live-session'
import { tryKey } from './model/connection'
import { check, inspect, planLead, wouldAllow } from './preflight'
import { SharedReads } from './shared-reads'
import { runAgent } from './run-agent'

/** Treeline's own agent loop, on the Messages API. */
export function nativeRuntime(): Runtime<NativeHost> {
  const reads = new SharedReads()
  return {
    answersTo: (name) => name === DEFAULT_RUNTIME,
    capabilities: ALL_CAPABILITIES,
    planLead,
    async open(context, sessionHost) {
      const session = await LiveSession.open(context, sessionHost, reads)
      return {
        run: (agent, host, signal) => runAgent(agent, session, host, signal),
        close: () => session.close(),
        stopCommands: (agentId) => session.commands.stopAll(agentId),
        reloadConfiguration: (trustedFolders) => session.changeTrust(trustedFolders),
      }
    },
  }
}

export const preflight: Preflight = { inspect, check, wouldAllow, tryKey }
