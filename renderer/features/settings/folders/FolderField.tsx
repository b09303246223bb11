import { Folder, FolderOpen } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { shell } from '../../../data/shell'
import { sayError, t } from '../../../ui/language'
import { useOverview } from '../../../data/overview/store'
import { Button } from '../../../ui/Button'
import { Field } from '../../../ui/Field'
import { baseName, isAbsolute, typedPath, withTilde } from '../../../ui/paths'
import { TextInput } from '../../../ui/TextInput'
import { useAction } from '../../../ui/use-action'
import { FolderBrowser } from './FolderBrowser'
import './folder-field.css'

const RECENT_FOLDERS = 5

interface Props {
  value: string
  /** When its dialog opens. */
  takesFocus?: boolean
  recent?: readonly string[]
  error: string | undefined
  onChange: (typed: string) => void
}

export function FolderField({ value, takesFocus, recent = [], error, onChange }: Props): ReactNode {
  const home = useOverview(({ app }) => app.home)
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
    const pickFolder = shell?.pickFolder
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
