import { Folder, FolderOpen } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { shell } from '../connection/shell'
import { t } from '../language'
import { useOverview } from '../overview/store'
import { Button } from '../ui/Button'
import { Field } from '../ui/Field'
import { baseName, isAbsolute, withTilde } from '../ui/paths'
import { useAction } from '../ui/use-action'
import { FolderBrowser } from './FolderBrowser'
import { folderPath } from './form'

interface Props {
  value: string
  recent: readonly string[]
  error: string | undefined
  onChange: (typed: string) => void
}

export function FolderField({ value, recent, error, onChange }: Props): ReactNode {
  const home = useOverview(({ app }) => app.home)
  const [isBrowsing, setIsBrowsing] = useState(false)
  const picker = useAction()
  const path = folderPath(value, home)
  const startAt = isAbsolute(path) && !error ? path : home
  const others = recent.filter((folder) => folder !== path)

  const choose = (chosen: string | null): void => {
    if (chosen) onChange(withTilde(chosen, home))
    setIsBrowsing(false)
  }
  const browse = (): void => {
    const pickFolder = shell?.pickFolder
    if (pickFolder) picker.run(() => pickFolder(startAt).then(choose))
    else setIsBrowsing(!isBrowsing)
  }

  return (
    <div className="field">
      <Field label={t('Folder')} error={picker.error?.message ?? error}>
        {(control) => (
          <div className="folder-field">
            <input
              {...control}
              className="input mono"
              placeholder="~/code/project"
              spellCheck={false}
              autoComplete="off"
              value={value}
              onChange={(event) => {
                onChange(event.target.value)
              }}
            />
            <Button icon={FolderOpen} aria-expanded={shell ? undefined : isBrowsing} onClick={browse}>
              {t('Browse')}
            </Button>
          </div>
        )}
      </Field>
      {isBrowsing && <FolderBrowser startAt={startAt} onChoose={choose} />}
      {!isBrowsing && others.length > 0 && (
        <div className="folder-recent" role="group" aria-label={t('Recent')}>
          {others.map((folder) => (
            <Button
              key={folder}
              variant="quiet"
              small
              icon={Folder}
              title={folder}
              onClick={() => {
                choose(folder)
              }}
            >
              {baseName(folder)}
            </Button>
          ))}
        </div>
      )}
    </div>
  )
}
