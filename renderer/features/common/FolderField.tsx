import { CornerLeftUp, Folder, FolderGit2, FolderOpen } from 'lucide-react'
import { useEffect, useRef, useState, type ReactNode } from 'react'
import { Button, ToolbarButton } from '../../ui/Button'
import { FormDialog } from '../../ui/Dialog'
import { ErrorText, Field, TextInput } from '../../ui/Field'
import { useAction } from '../../ui/hooks'
import { sayError, t } from '../../ui/language'
import { useMachine } from '../../ui/machine'
import { baseName, isAbsolute, typedPath, withTilde } from '../../ui/paths'
import { shell } from '../../ui/shell'
import { useHome } from '../../data/machines'
import { useRecentProjects } from '../../data/projects'
import { supervisor } from '../../data/supervisor'
import { useQuery } from '../../data/use-query'

const RECENT_FOLDERS = 5

interface FolderFieldProps {
  value: string
  /** When its dialog opens. */
  takesFocus?: boolean
  recent?: readonly string[]
  error: string | undefined
  onChange: (typed: string) => void
}

export function FolderField({
  value,
  takesFocus,
  recent = [],
  error,
  onChange,
}: FolderFieldProps): ReactNode {
  const home = useHome()
  // The system's picker sees only this machine's folders.
  const pickFolder = useMachine() === null ? shell?.pickFolder : undefined
  const [isBrowsing, setIsBrowsing] = useState(false)
  const picker = useAction()
  const path = typedPath(value, home)
  const startAt = isAbsolute(path) && !error ? path : home
  const others = recent.slice(0, RECENT_FOLDERS).filter((folder) => folder !== path)

  const choose = (chosen: string | null): void => {
    if (chosen) onChange(withTilde(chosen, home))
    setIsBrowsing(false)
  }
  const browse = (): void => {
    if (pickFolder) picker.run(() => pickFolder(startAt).then(choose))
    else setIsBrowsing(!isBrowsing)
  }

  return (
    <div className="field">
      <Field label={t('Folder')} error={sayError(picker.error) || error}>
        {(control) => (
          <div className="folder-field">
            <TextInput
              {...control}
              data-autofocus={takesFocus}
              className="input mono"
              placeholder="~/code/project"
              value={value}
              onChange={onChange}
            />
            <Button icon={FolderOpen} aria-expanded={pickFolder ? undefined : isBrowsing} onClick={browse}>
              {t('Browse')}
            </Button>
          </div>
        )}
      </Field>
      {isBrowsing && <FolderBrowser startAt={startAt} onChoose={choose} />}
      {!isBrowsing && others.length > 0 && (
        <div className="folder-recent" role="group" aria-label={t('Recent')}>
          {others.map((folder) => (
            <ToolbarButton key={folder} icon={Folder} title={folder} onClick={() => choose(folder)}>
              {baseName(folder)}
            </ToolbarButton>
          ))}
        </div>
      )}
    </div>
  )
}

/** A browser tab cannot learn a folder's path from the system's picker, so the supervisor lists them. */
function FolderBrowser({
  startAt,
  onChoose,
}: {
  startAt: string
  onChoose: (path: string) => void
}): ReactNode {
  const home = useHome()
  const [path, setPath] = useState(startAt)
  const { result, fault } = useQuery('folders.list', { path })
  // If a folder cannot be read, the last listing stays so that the user can choose another.
  const [listing, setListing] = useState(result)
  if (result && result !== listing) setListing(result)
  const listRef = useRef<HTMLUListElement>(null)

  // The focused button was removed with the previous listing.
  useEffect(() => listRef.current?.focus(), [listing])

  return (
    <>
      {listing && (
        <div className="folder-browser well" role="group" aria-label={t('Browse')}>
          <div className="folder-browser-bar row">
            <ToolbarButton
              icon={CornerLeftUp}
              label={t('Up one level')}
              disabled={!listing.parent}
              onClick={() => setPath(listing.parent ?? path)}
            />
            <code className="truncate">{withTilde(listing.path, home)}</code>
            <Button small onClick={() => onChoose(listing.path)}>
              {t('Use this folder')}
            </Button>
          </div>
          <ul key={listing.path} ref={listRef} tabIndex={-1}>
            {listing.folders.map((folder) => (
              <li key={folder.path}>
                <Button
                  variant="quiet"
                  icon={folder.isRepository ? FolderGit2 : Folder}
                  onClick={() => setPath(folder.path)}
                >
                  <span className="truncate">{folder.name}</span>
                  {folder.isRepository && <span className="badge">git</span>}
                </Button>
              </li>
            ))}
            {listing.folders.length === 0 && (
              <li className="folder-browser-empty muted">{t('No folders inside.')}</li>
            )}
          </ul>
        </div>
      )}
      <ErrorText>{fault}</ErrorText>
    </>
  )
}

interface FolderDialogProps {
  title: string
  confirmation: string
  /** Gets the real path of a folder that exists. */
  onChoose: (path: string) => unknown
  onClose: () => void
  children?: ReactNode
}

export function FolderDialog({
  title,
  confirmation,
  onChoose,
  onClose,
  children,
}: FolderDialogProps): ReactNode {
  const home = useHome()
  const recent = useRecentProjects()
  const machine = useMachine()
  const [typed, setTyped] = useState('')
  const { run, pending, error } = useAction()

  const submit = (): void => {
    run(async () => {
      const { path } = await supervisor.call('folders.list', { path: typedPath(typed, home), machine })
      await onChoose(path)
      onClose()
    })
  }

  return (
    <FormDialog
      title={title}
      onClose={onClose}
      submitLabel={confirmation}
      disabled={typed.trim() === ''}
      pending={pending}
      onSubmit={submit}
    >
      {children}
      <FolderField takesFocus value={typed} recent={recent} error={sayError(error)} onChange={setTyped} />
    </FormDialog>
  )
}
