import { FolderSearch } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { create } from 'zustand'
import { createJSONStorage, persist } from 'zustand/middleware'
import { Button } from '../../ui/Button'
import { t } from '../../ui/language'
import { baseName, withTilde } from '../../ui/paths'
import { Select } from '../../ui/Select'
import { useHome } from '../../data/machines'
import { useRecentProjects } from '../../data/projects'
import { useNavigation } from '../../data/navigation'
import { recentProjects, sessionOf } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { FolderDialog } from '../common/FolderField'

/** The projects that the user has picked, the last first. */
const usePicked = create<{ folders: string[] }>()(
  persist(() => ({ folders: [] as string[] }), {
    name: 'projects',
    storage: createJSONStorage(() => sessionStorage),
  }),
)

function pickProject(folder: string): void {
  usePicked.setState(({ folders }) => ({ folders: [...new Set([folder, ...folders])] }))
}

/** The folder whose configuration is on show: the one picked, or else the one that the user came from. */
export function useProject(): string {
  // Read once, so that a new session does not switch the project.
  const [origin] = useState(() => {
    const overview = useOverview.getState()
    const selected = sessionOf(overview, useNavigation.getState().selectedId)
    return selected?.machine === null
      ? selected.project
      : (recentProjects(overview, null)[0] ?? overview.app.home)
  })
  return usePicked(({ folders }) => folders[0]) ?? origin
}

export function ProjectPicker({ project }: { project: string }): ReactNode {
  const home = useHome()
  const picked = usePicked(({ folders }) => folders)
  const recent = useRecentProjects()
  const [isAsking, setIsAsking] = useState(false)
  const choices = [...new Set([project, ...picked, ...recent, home])].sort().map((value) => ({
    value,
    label: value === home ? t('No project') : `${baseName(value)} · ${withTilde(value, home)}`,
  }))

  return (
    <div className="project-picker row">
      <Select aria-label={t('Project')} value={project} choices={choices} onChange={pickProject} />
      <Button icon={FolderSearch} label={t('Choose another folder')} onClick={() => setIsAsking(true)} />
      {isAsking && (
        <FolderDialog
          title={t('Choose another folder')}
          confirmation={t('Show this folder')}
          onChoose={pickProject}
          onClose={() => setIsAsking(false)}
        />
      )}
    </div>
  )
}
