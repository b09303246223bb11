import { ShieldAlert } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { pathOn } from '#shared/machines'
import { GRANT_KINDS, type GrantKind, type TrustReview } from '#shared/trust'
import { Banner } from '../../ui/Banner'
import { Button } from '../../ui/Button'
import { Exact, ExactBlock } from '../../ui/Code'
import { Dialog } from '../../ui/Dialog'
import { ErrorText } from '../../ui/Field'
import { useAction } from '../../ui/hooks'
import { rich, sayError, t } from '../../ui/language'
import { useMachine } from '../../ui/machine'
import { withTilde } from '../../ui/paths'
import { configChanged } from '../../data/config'
import { useHome } from '../../data/machines'
import { supervisor } from '../../data/supervisor'
import { useQuery } from '../../data/use-query'

const HEADINGS: Record<GrantKind, string> = {
  hook: t('Hooks that run'),
  server: t('MCP servers that start'),
  command: t('Commands that skills run'),
  callback: t('Callbacks that agents run'),
  setup: t('Set-up command for worktrees'),
  check: t('Check command for merges'),
  variable: t('Variables that are set'),
  rule: t('Calls allowed without asking'),
  mode: t('Permission modes that apply'),
  folder: t('Other folders that agents may use'),
  plugin: t('Plugins turned on or off'),
  sandbox: t('The sandbox is loosened'),
  'hooks-off': t('Your own hooks are turned off'),
  import: t('Instructions imported from outside'),
  link: t('Instructions linked from outside'),
  memory: t('Agents that use your own agent memory'),
  'agent-file': t('What other agents load'),
}

interface TrustReviewState {
  review?: TrustReview
  fault?: string
  /**
   * Runs a trusting command with the digest of the list that the user saw. If it is refused, the list is
   * reloaded.
   */
  asShown: (command: (shown: string | undefined) => Promise<unknown>) => Promise<void>
}

/** What trusting a folder would turn on. It is not refreshed while the user reads it. A null path skips it. */
export function useTrustReview(path: string | null): TrustReviewState {
  const [revision, setRevision] = useState(0)
  const { result: review, fault } = useQuery('trust.review', path === null ? null : { path }, revision)
  return {
    review,
    fault,
    async asShown(command) {
      await command(review?.digest).catch((error: unknown) => {
        setRevision(revision + 1)
        throw error
      })
      configChanged()
    },
  }
}

export function TrustTerms({ review, fault }: Omit<TrustReviewState, 'asShown'>): ReactNode {
  const home = useHome()
  const machine = useMachine()
  if (fault) return <ErrorText>{fault}</ErrorText>
  if (!review) return <p className="muted">{t('Reading the folder’s files…')}</p>
  const { path, folder, grants, isPartial } = review
  const code = (text: string): ReactNode => (
    <code>
      <Exact>{pathOn(machine, withTilde(text, home))}</Exact>
    </code>
  )
  return (
    <div className="trust-terms stack">
      <p>
        {rich('Trust covers {{folder}} and everything below it, later changes included.', {
          folder: code(folder),
        })}{' '}
        {path !== folder && (
          <strong className="toned" data-tone="warning">
            {rich('That is the whole repository, not only {{path}}.', { path: code(path) })}
          </strong>
        )}
      </p>
      {grants.length === 0 && <p className="muted">{t('Nothing in its files waits for trust.')}</p>}
      {GRANT_KINDS.flatMap((kind) => {
        const ofKind = grants.filter((grant) => grant.kind === kind)
        return [...new Set(ofKind.map(({ file }) => file))].map((file) => (
          <section className="stack" key={`${kind} ${file}`}>
            <h3>
              {HEADINGS[kind]} <span className="caption">{code(file)}</span>
            </h3>
            {ofKind
              .filter((grant) => grant.file === file)
              .map(({ text }) => (
                <ExactBlock key={text}>{text}</ExactBlock>
              ))}
          </section>
        ))
      })}
      {isPartial && (
        <p className="toned" data-tone="warning">
          {t('It holds too many folders to look into them all. The rest may turn on more.')}
        </p>
      )}
    </div>
  )
}

export function TrustDialog({ path, onClose }: { path: string; onClose: () => void }): ReactNode {
  const { asShown, ...terms } = useTrustReview(path)
  const machine = useMachine()
  const { run, pending, error } = useAction()
  return (
    <Dialog title={t('Trust this folder?')} wide onClose={onClose}>
      <div className="dialog-form">
        <TrustTerms {...terms} />
        <ErrorText>{sayError(error)}</ErrorText>
        <footer className="actions">
          <Button onClick={onClose}>{t('Cancel')}</Button>
          <Button
            variant="primary"
            disabled={!terms.review}
            pending={pending}
            onClick={() =>
              run(() =>
                asShown((shown) => supervisor.call('folders.trust', { path, shown, machine })).then(onClose),
              )
            }
          >
            {t('Trust this folder')}
          </Button>
        </footer>
      </div>
    </Dialog>
  )
}

export function UntrustedBanner({ path, children }: { path: string; children: ReactNode }): ReactNode {
  const [isReviewing, setIsReviewing] = useState(false)
  return (
    <>
      <Banner
        tone="warning"
        icon={ShieldAlert}
        title={t('This folder is not trusted.')}
        action={<Button onClick={() => setIsReviewing(true)}>{t('Review and trust…')}</Button>}
      >
        {children}
      </Banner>
      {isReviewing && <TrustDialog path={path} onClose={() => setIsReviewing(false)} />}
    </>
  )
}
