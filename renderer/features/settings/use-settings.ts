import { useState } from 'react'
import type { SettingsPatch, SettingsReport } from '#shared/settings'
import { supervisor } from '../../data/supervisor'
import { useQuery } from '../../data/use-query'
import { useConfigRevision } from './project/revision'

export interface SectionProps {
  report: SettingsReport
  save: (patch: SettingsPatch) => Promise<void>
}

export function useSettings(): Pick<SectionProps, 'save'> & { report?: SettingsReport; fault?: string } {
  const read = useQuery('settings.get', {}, useConfigRevision())
  // What a save answered stands until the file is read again.
  const [saved, setSaved] = useState<{ report: SettingsReport; outdated: typeof read }>()
  return {
    report: saved?.outdated === read ? saved.report : read.result,
    fault: read.fault,
    save: async (patch) => {
      setSaved({ report: await supervisor.call('settings.update', { patch }), outdated: read })
    },
  }
}
