import { edit, grep, read, type Lead } from '../agent-script'

export const nodeVersion: Lead = {
  session: { name: 'Require Node 22', permissionMode: 'acceptEdits', worktree: true },
  instant: true,
  task: 'Node 18 is past its end of life. Require Node 22 wherever we state a version.',
  steps: [
    { text: 'I’ll find where the version is stated.', calls: [grep('Node 18|>=18', '.')] },
    { calls: [read('package.json'), read('README.md')] },
    {
      text: 'Two places. Changing both.',
      calls: [edit('package.json', '>=18', '>=22'), edit('README.md', 'Node 18', 'Node 22')],
    },
  ],
  success: 'The shop now requires Node 22, in `engines` in `package.json` and in `README.md`.',
  details: 'Nothing else names a version. I changed no code, so I ran no tests.',
  failure: 'A step did not go through, so some files may still say Node 18.',
}
