import { CornerLeftUp, Folder, FolderGit2 } from 'lucide-react'
import { useEffect, useRef, useState, type ReactNode } from 'react'
import { messageOf } from '#shared/errors'
import type { FolderListing } from '#shared/protocol'
import { supervisor } from '../connection/supervisor'
import { t } from '../language'
import { useOverview } from '../overview/store'
import { Button } from '../ui/Button'
import { ErrorText } from '../ui/ErrorText'
import { withTilde } from '../ui/paths'

/** A browser tab cannot learn a folder's path from the system's picker, so the supervisor lists them. */
export function FolderBrowser({
  startAt,
  onChoose,
}: {
  startAt: string
  onChoose: (path: string) => void
}): ReactNode {
  const home = useOverview(({ app }) => app.home)
  const [path, setPath] = useState(startAt)
  const [listing, setListing] = useState<FolderListing>()
  const [fault, setFault] = useState<string>()
  const listRef = useRef<HTMLUListElement>(null)

  useEffect(() => {
    let isCurrent = true
    supervisor.call('folders.list', { path }).then(
      (next) => {
        if (!isCurrent) return
        setListing(next)
        setFault(undefined)
      },
      (error: unknown) => {
        if (isCurrent) setFault(messageOf(error))
      },
    )
    return () => {
      isCurrent = false
    }
  }, [path])

  // The button that had the focus went with the last listing.
  useEffect(() => listRef.current?.focus(), [listing])

  return (
    <>
      {listing && (
        <div className="folder-browser" role="group" aria-label={t('Browse')}>
          <div className="folder-browser-bar">
            <Button
              variant="quiet"
              small
              icon={CornerLeftUp}
              label={t('Up one level')}
              disabled={!listing.parent}
              onClick={() => {
                setPath(listing.parent ?? path)
              }}
            />
            <code className="truncate">{withTilde(listing.path, home)}</code>
            <Button
              small
              onClick={() => {
                onChoose(listing.path)
              }}
            >
              {t('Use this folder')}
            </Button>
          </div>
          <ul key={listing.path} ref={listRef} tabIndex={-1}>
            {listing.folders.map((folder) => (
              <li key={folder.path}>
                <Button
                  variant="quiet"
                  icon={folder.isRepository ? FolderGit2 : Folder}
                  onClick={() => {
                    setPath(folder.path)
                  }}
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
