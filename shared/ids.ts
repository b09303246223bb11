type Id<Kind extends string> = string & { readonly kind: Kind }

export type SessionId = Id<'session'>
export type AgentId = Id<'agent'>
export type ItemId = Id<'item'>

/** Enough of an id for a person to read, and nearly always enough to be unique. */
export function shortId(id: string): string {
  return id.slice(0, 8)
}
