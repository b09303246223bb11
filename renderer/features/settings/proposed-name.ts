/** A machine's name from its SSH destination: `ssh://me@build.example.com:22` gives `build`. */
export function proposedName(destination: string): string {
  const host = destination.trim().replace(/^(ssh:\/\/)?(.*@)?/, '')
  const withoutPort = host.replace(/^([^:]*|\[.*\]):\d+$/, '$1')
  const label = /^[\d.]+$/.test(withoutPort) ? withoutPort : withoutPort.replace(/\..*/, '')
  return (label.match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]*/gu) ?? []).join('-').slice(0, 40)
}
