import type { ReactNode } from 'react'
import { useQuery } from '../../data/use-query'
import { useProject } from './project/project'
import { ProjectPicker } from './project/ProjectPicker'
import { useConfigRevision } from './project/revision'
import { t } from '../../ui/language'
import { ErrorText } from '../../ui/ErrorText'
import { RuleFileCard } from './RuleFileCard'
import { RuleTester } from './RuleTester'

export function PermissionsSection(): ReactNode {
  const cwd = useProject()
  const answer = useQuery('permissions.listRules', { cwd }, useConfigRevision())
  const { result: files, fault } = answer.asked?.cwd === cwd ? answer : {}
  return (
    <>
      <p className="muted">
        {t(
          'Deny wins over ask, and ask over allow. These files are shared with Claude Code, and a change holds from the next call on.',
        )}
      </p>
      <ProjectPicker project={cwd} />
      <ErrorText>{fault}</ErrorText>
      <RuleTester cwd={cwd} />
      {files?.map((file) => (
        <RuleFileCard key={file.path} cwd={cwd} file={file} />
      ))}
    </>
  )
}
