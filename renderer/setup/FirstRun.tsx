import { Play } from 'lucide-react'
import type { ReactNode } from 'react'
import { ImportButton } from '../claude-code/ImportButton'
import { ActionButton } from '../ui/ActionButton'
import { Logo } from '../ui/Logo'
import { enterDemo } from './demo'
import { KeyForm } from './KeyForm'

export function FirstRun(): ReactNode {
  return (
    <main className="first-run">
      <div className="first-run-body">
        <Logo size={44} />
        <h1>Welcome to Treeline</h1>
        <p className="first-run-pitch">Run many agents at once, and see which of them need you.</p>
        <KeyForm />
        <div className="first-run-others">
          <p>
            <strong>No key at hand?</strong>
            <span className="muted">Watch a scripted model in a throwaway folder.</span>
          </p>
          <ActionButton icon={Play} action={enterDemo}>
            Try the demo
          </ActionButton>
          <p>
            <strong>Already use Claude Code?</strong>
            <span className="muted">Search and watch its sessions, with no key.</span>
          </p>
          <ImportButton>Import or watch</ImportButton>
        </div>
      </div>
    </main>
  )
}
