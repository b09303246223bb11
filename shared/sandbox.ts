/** Where a command runs: in the operating system's sandbox, or not. */
export type Placement = 'inside' | 'outside'

/** The grant that lets sandboxed commands reach a host, which may have a port. */
export function hostGrant(host: string): string {
  return `Sandbox(${host})`
}

export function hostOfGrant(grant: string): string | undefined {
  return /^Sandbox\(([^\s()/]+)\)$/.exec(grant)?.[1]
}
