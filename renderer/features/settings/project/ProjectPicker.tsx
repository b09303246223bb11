import { FolderSearch } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useShallow } from 'zustand/shallow'
import { FolderDialog } from '../folders/FolderDialog'
import { t } from '../../../ui/language'
import { recentProjects } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { Button } from '../../../ui/Button'
import { baseName, withTilde } from '../../../ui/paths'
import { Select } from '../../../ui/Select'
import { pickProject, usePicked } from './project'
import './folder-config.css'

export function ProjectPicker({ project }: { project: string }): ReactNode {
  const home = useOverview(({ app }) => app.home)
  const picked = usePicked(({ folders }) => folders)
  const recent = useOverview(useShallow(recentProjects))
  const [isAsking, setIsAsking] = useState(false)
  const choices = [...new Set([project, ...picked, ...recent, home])].sort().map((value) => ({
    value,
    label: value === home ? t('No project') : `${baseName(value)} · ${withTilde(value, home)}`,
  }))

  return (
    <div className="project-picker">
      <Select aria-label={t('Project')} value={project} choices={choices} onChange={pickProject} />
      <Button
        icon={FolderSearch}
        label={t('Choose another folder')}
        onClick={() => {
          setIsAsking(true)
        }}
      />
      {isAsking && (
        <FolderDialog
          title={t('Choose another folder')}
          confirmation={t('Show this folder')}
          onChoose={pickProject}
          onClose={() => {
            setIsAsking(false)
          }}
        />
      )}
    </div>
  )
}
