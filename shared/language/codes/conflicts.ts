export const EN = {
  'conflict.withTarget':
    'This work conflicts with the branch {{branch}}, which it is to be merged into, in {{paths}}. In {{folder}}, commit it, merge {{branch}} into it, and resolve the conflicts so that both changes keep their purpose.',
  'conflict.withWorktree':
    'This work conflicts with that of “{{name}}” on the branch {{branch}}, in {{paths}}. This version is in {{folder}}. The other, which may be uncommitted, is in {{otherFolder}}: read it, and change nothing there. If your task allows, rework your change so that the two merge cleanly. Keep what your task needs, and say which conflicts remain.',
  'patch.tooLarge': 'The patch is over {{megabytes}} MB. Use git in {{folder}} to make it.',
  'patch.removed': 'The worktree is gone: its work was merged, kept or discarded, or it held none.',
} as const

export const KO: Partial<Record<keyof typeof EN, string>> = {
  'conflict.withTarget':
    '이 작업이 병합 대상인 {{branch}} 브랜치와 충돌합니다({{paths}}). {{folder}}에서 작업을 커밋하고 {{branch}} 브랜치를 병합한 뒤, 양쪽 변경의 의도가 모두 살도록 충돌을 해결하세요.',
  'conflict.withWorktree':
    '이 작업이 {{branch}} 브랜치에 있는 “{{name}}”의 작업과 충돌합니다({{paths}}). 이쪽 파일은 {{folder}}에 있습니다. 상대 쪽 파일은 아직 커밋되지 않았을 수 있으며 {{otherFolder}}에 있습니다. 읽기만 하고 고치지 마세요. 가능하면 두 작업이 충돌 없이 병합되도록 변경을 다듬으세요. 맡은 일에 필요한 것은 그대로 두고, 남은 충돌을 알려 주세요.',
  'patch.removed': '워크트리가 없습니다. 작업을 병합·보관·폐기했거나, 작업이 없었습니다.',
  'patch.tooLarge': '패치가 {{megabytes}}MB를 넘습니다. {{folder}}에서 git으로 직접 만드세요.',
}
