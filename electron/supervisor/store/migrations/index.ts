import { sessions } from './001-sessions'
import { archive } from './002-archive'
import { teams } from './003-teams'
import { limits } from './004-limits'
import { durableState } from './005-durable-state'

/** A database's version is how many of these it has had. A released one never changes: add another. */
export const MIGRATIONS: readonly string[] = [sessions, archive, teams, limits, durableState]
