import type { ReactNode } from 'react'
import type { Session } from '#shared/sessions'
import { ErrorText } from '../../../ui/ErrorText'
import { ConfigNotices } from './ConfigNotices'
import { useConfigFolder, useConfigReport } from './use-config-report'

/** The faults stand above the lead alone, or they would follow the reader through the whole tree. */
export function SessionConfig({ session, isLead }: { session: Session; isLead: boolean }): ReactNode {
  const cwd = useConfigFolder(session)
  const { report, fault } = useConfigReport(cwd)
  if (!report) return <ErrorText>{fault}</ErrorText>
  return <ConfigNotices cwd={cwd} report={isLead ? report : { ...report, problems: [] }} />
}
