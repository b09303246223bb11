import type { ShellBridge } from '#shared/shell-bridge'

/** Undefined in a browser tab. */
export const shell = (window as { treelineShell?: ShellBridge }).treelineShell
