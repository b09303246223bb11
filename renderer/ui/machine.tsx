import { createContext, use, type ReactNode } from 'react'

/** The machine that this part of the window is about, or null for this one. Paths below it are that machine's. */
export const MachineContext = createContext<string | null>(null)

export function useMachine(): string | null {
  return use(MachineContext)
}

/** Its children start afresh for another machine, so that no open dialog takes a path along. */
export function OnMachine({ name, children }: { name: string | null; children: ReactNode }): ReactNode {
  return (
    <MachineContext key={name} value={name}>
      {children}
    </MachineContext>
  )
}

const LOOPBACK = /^https?:\/\/(([\w.-]+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])([:/?#]|$)/i

/** Another machine's `localhost` would open whatever listens on that port here. */
export function useLeadsAstray(address = ''): boolean {
  return useMachine() !== null && LOOPBACK.test(address)
}

export function withMachine(text: string, machine: string | null): string {
  return machine === null ? text : `${text} · ${machine}`
}
