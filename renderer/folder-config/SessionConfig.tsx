import type { ReactNode } from 'react'
import type { Session } from '#shared/sessions'
import { ErrorText } from '../ui/ErrorText'
import { ConfigNotices } from './ConfigNotices'
import { useConfigFolder, useConfigReport } from './use-config-report'

export function SessionConfig({ session }: { session: Session }): ReactNode {
  const { report, fault } = useConfigReport(useConfigFolder(session))
  return report ? <ConfigNotices report={report} /> : <ErrorText>{fault}</ErrorText>
}
