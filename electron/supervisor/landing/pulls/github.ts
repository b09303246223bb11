import { z } from 'zod'
import type { PullRequest } from '#shared/pulls'
import { lenient } from '#shared/validation'
import type { Gh } from './gh'

const webUrl = z.url({ protocol: /^https?$/ })
const commitId = z.string().regex(/^[\da-f]{40,64}$/)
const text = z.string().catch('')

/** A check run, or a commit's status, which has other names for the same things. */
const checkSchema = z
  .object({
    ...{ name: text, workflowName: text, conclusion: text, detailsUrl: text, startedAt: text },
    ...{ context: text, state: text, targetUrl: text },
  })
  .transform((check) => ({
    name: [check.workflowName, check.name, check.context].filter(Boolean).join(' / '),
    outcome: outcomeOf(check.conclusion || check.state),
    url: check.detailsUrl || check.targetUrl,
    startedAt: check.startedAt,
  }))
export type Check = z.output<typeof checkSchema>

function outcomeOf(word: string): NonNullable<PullRequest['checks']> {
  if (['SUCCESS', 'NEUTRAL', 'SKIPPED'].includes(word)) return 'passing'
  return ['', 'PENDING', 'EXPECTED', 'STALE'].includes(word) ? 'pending' : 'failing'
}

const STATES = { OPEN: 'open', MERGED: 'merged', CLOSED: 'closed' } as const
const REVIEWS: Partial<Record<string, PullRequest['review']>> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes-requested',
  REVIEW_REQUIRED: 'required',
}

const pullSchema = z.object({
  number: z.int().positive(),
  url: webUrl,
  state: z.enum(['OPEN', 'MERGED', 'CLOSED']),
  isDraft: z.boolean(),
  createdAt: z.string(),
  baseRefName: z.string(),
  headRefName: z.string(),
  headRefOid: commitId,
  headRepositoryOwner: lenient(z.object({ login: z.string() })),
  isCrossRepository: z.boolean(),
  reviewDecision: text,
  latestReviews: z.array(z.object({ state: text })).catch([]),
  statusCheckRollup: z.array(checkSchema).catch([]),
})

export interface Listed {
  pull: PullRequest
  checks: Check[]
  createdAt: number
  commit: string
  /** Of the repository that its branch is in. */
  owner: string | undefined
  isFromFork: boolean
}

/** The pull requests from any branch of this name, in anyone's fork. Newest first. */
export async function listPulls(gh: Gh, branch: string): Promise<Listed[]> {
  const fields = Object.keys(pullSchema.shape).join()
  const pulls = await gh.json(z.array(pullSchema), [
    'pr',
    'list',
    '--state=all',
    `--head=${branch}`,
    `--json=${fields}`,
  ])
  return pulls.filter(({ headRefName }) => headRefName === branch).map(listed)
}

function listed(raw: z.output<typeof pullSchema>): Listed {
  // A check that ran again is listed with its earlier runs. One that has yet to start is the latest.
  const startOf = ({ startedAt }: Check): number =>
    Date.parse(startedAt) > 0 ? Date.parse(startedAt) : Number.MAX_VALUE
  const runs = raw.statusCheckRollup.toSorted((a, b) => startOf(a) - startOf(b))
  const checks = [...new Map(runs.map((check) => [check.name, check])).values()]
  // GitHub gives a decision only where the branch's rules call for a review.
  const verdict = ['CHANGES_REQUESTED', 'APPROVED'].find((each) =>
    raw.latestReviews.some(({ state }) => state === each),
  )
  return {
    pull: {
      number: raw.number,
      url: raw.url,
      state: STATES[raw.state],
      isDraft: raw.isDraft,
      branch: raw.headRefName,
      base: raw.baseRefName,
      checks:
        (['failing', 'pending', 'passing'] as const).find((each) =>
          checks.some(({ outcome }) => outcome === each),
        ) ?? null,
      review: REVIEWS[raw.reviewDecision] ?? REVIEWS[verdict ?? ''] ?? null,
    },
    checks,
    createdAt: Date.parse(raw.createdAt),
    commit: raw.headRefOid,
    owner: raw.headRepositoryOwner?.login,
    isFromFork: raw.isCrossRepository,
  }
}

const commitSchema = z.object({ oid: commitId, authoredDate: text, messageHeadline: text })

/** Newest first. */
export async function commitsOf(gh: Gh, { number }: PullRequest): Promise<z.output<typeof commitSchema>[]> {
  const schema = z.object({ commits: z.array(commitSchema) })
  const { commits } = await gh.json(schema, ['pr', 'view', String(number), '--json=commits'])
  return commits.reverse()
}

export interface Repository {
  nameWithOwner: string
  defaultBranch: string
}

/** The repository in which gh opens this checkout's pull requests. For a fork, that is mostly the upstream. */
export async function baseRepository(gh: Gh): Promise<Repository> {
  const schema = z.object({ nameWithOwner: z.string(), defaultBranchRef: z.object({ name: z.string() }) })
  // The pull request commands heed this variable, and `repo view` does not.
  const named = gh.env.GH_REPO ? ['--', gh.env.GH_REPO] : []
  const found = await gh.json(schema, ['repo', 'view', '--json=nameWithOwner,defaultBranchRef', ...named])
  return { nameWithOwner: found.nameWithOwner, defaultBranch: found.defaultBranchRef.name }
}

interface NewPull {
  /** A branch, after `owner:` if it is in a fork. Given one, gh pushes and forks nothing by itself. */
  head: string
  base: string
  title: string
  body: string
  draft: boolean
}

export async function createPull(gh: Gh, { head, base, title, body, draft }: NewPull): Promise<void> {
  const options = [`--head=${head}`, `--base=${base}`, `--title=${title}`, '--body-file=-']
  await gh.text(['pr', 'create', ...options, ...(draft ? ['--draft'] : [])], body)
}

/** Not `gh pr edit`, which asks for fields that GitHub has dropped, and so fails in older versions. */
export async function editPull(
  gh: Gh,
  url: string,
  changes: { base?: string; body?: string },
): Promise<void> {
  const { host, pathname } = new URL(url)
  const path = `repos${pathname.replace(/\/pull\/(\d+)$/, '/pulls/$1')}`
  await gh.text(['api', `--hostname=${host}`, '--method=PATCH', path, '--input=-'], JSON.stringify(changes))
}
