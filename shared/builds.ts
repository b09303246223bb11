import { z } from 'zod'
import type { SessionId } from './ids'
import { environmentSchema } from './session-options'

// Builds of different ages exchange what is in this file, so it may gain optional fields and nothing else.

export const buildSchema = z.object({
  version: z.string().regex(/^\d+\.\d+\.\d+[\w.+-]*$/),
  /** When it was built, in milliseconds since 1970. */
  stamp: z.number().int(),
})
export type Build = z.infer<typeof buildSchema>

/** How to start a supervisor. */
export const launchSchema = z.object({
  /** A Node 22.19 or later, or Electron with ELECTRON_RUN_AS_NODE in `env`. */
  node: z.string().min(1),
  /** The built `supervisor.js`. */
  script: z.string().min(1),
  env: environmentSchema,
})

/** An upgrade that has been asked for, and what it waits for. */
export interface PendingUpgrade {
  build: Build
  waitsFor: 'agents' | 'background-commands'
  /** The sessions that it waits for. */
  sessions: SessionId[]
}

/** By version, and between builds of one version by stamp. */
export function isNewer(build: Build, than: Build): boolean {
  const rank = ({ version, stamp }: Build): number[] => [
    ...version.split('.', 3).map((part) => parseInt(part, 10)),
    stamp,
  ]
  const other = rank(than)
  const differences = rank(build).map((part, index) => part - (other[index] ?? 0))
  return (differences.find((difference) => difference !== 0) ?? 0) > 0
}
