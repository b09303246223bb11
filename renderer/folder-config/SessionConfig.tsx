import type { ReactNode } from 'react'
import { ErrorText } from '../ui/ErrorText'
import { ConfigNotices } from './ConfigNotices'
import { useConfigReport } from './use-config-report'

export function SessionConfig({ cwd }: { cwd: string }): ReactNode {
  const { report, fault, refresh } = useConfigReport(cwd)
  return report ? <ConfigNotices report={report} onTrusted={refresh} /> : <ErrorText>{fault}</ErrorText>
}
