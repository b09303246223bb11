import { CornerLeftUp, Folder, FolderGit2 } from 'lucide-react'
import { useEffect, useRef, useState, type ReactNode } from 'react'
import { useQuery } from '../../../data/use-query'
import { t } from '../../../ui/language'
import { useOverview } from '../../../data/overview/store'
import { Button } from '../../../ui/Button'
import { ErrorText } from '../../../ui/ErrorText'
import { withTilde } from '../../../ui/paths'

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
  const { result, fault } = useQuery('folders.list', { path })
  // A folder that cannot be read leaves the last listing, and with it the way on.
  const [listing, setListing] = useState(result)
  if (result && result !== listing) setListing(result)
  const listRef = useRef<HTMLUListElement>(null)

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
