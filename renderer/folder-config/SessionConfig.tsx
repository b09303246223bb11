import type { ReactNode } from 'react'
import { ErrorText } from '../ui/ErrorText'
import { ConfigNotices } from './ConfigNotices'
import { useConfigReport } from './use-config-report'

export function SessionConfig({ cwd }: { cwd: string }): ReactNode {
  const { report, fault } = useConfigReport(cwd)
  return report ? <ConfigNotices report={report} /> : <ErrorText>{fault}</ErrorText>
}
