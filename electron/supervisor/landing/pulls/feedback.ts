import { stripVTControlCharacters } from 'node:util'
import { z } from 'zod'
import type { Feedback } from '#shared/pulls'
import { head, tail } from '#shared/text'
import { lenient } from '#shared/validation'
import type { Gh } from './gh'
import type { Check, Listed } from './github'

const MAX_CHARS = 6000
const MAX_LOGS = 5
const INSIDERS = ['OWNER', 'MEMBER', 'COLLABORATOR']

const COMMENT = 'nodes { author { login } authorAssociation body isMinimized }'
/** `gh pr view` has no field for the comments on lines. */
const QUERY = `query Feedback($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviews(last: 30) { ${COMMENT} }
      comments(last: 30) { ${COMMENT} }
      reviewThreads(last: 100) { nodes { isResolved path line originalLine comments(first: 20) { ${COMMENT} } } }
    }
  }
}`

const commentsSchema = z.object({
  nodes: z.array(
    z.object({
      author: lenient(z.object({ login: z.string() })),
      authorAssociation: z.string(),
      body: z.string(),
      isMinimized: z.boolean(),
    }),
  ),
})
const threadSchema = z.object({
  isResolved: z.boolean(),
  path: z.string(),
  line: lenient(z.number()),
  originalLine: lenient(z.number()),
  comments: commentsSchema,
})
const answerSchema = z.object({
  data: z.object({
    repository: z.object({
      pullRequest: z.object({
        reviews: commentsSchema,
        comments: commentsSchema,
        reviewThreads: z.object({ nodes: z.array(threadSchema) }),
      }),
    }),
  }),
})

/** The failing checks of a pull request, and its comments that are neither resolved nor hidden. */
export async function feedbackOn(gh: Gh, { pull, checks }: Listed): Promise<Feedback[]> {
  const url = new URL(pull.url)
  const [, owner = '', name = ''] = url.pathname.split('/')
  const api = ['api', `--hostname=${url.hostname}`]
  const fields = Object.entries({ query: QUERY, owner, name }).map(
    ([key, value]) => `--raw-field=${key}=${value}`,
  )
  const { data } = await gh.json(answerSchema, [
    ...api,
    'graphql',
    ...fields,
    `--field=number=${pull.number}`,
  ])
  const { reviews, comments, reviewThreads } = data.repository.pullRequest

  const describe = async (check: Check, index: number): Promise<Feedback> => {
    const job = index < MAX_LOGS && /\/actions\/runs\/\d+\/jobs?\/(\d+)/.exec(check.url)?.[1]
    // A log may have expired, and the check is worth sending without it.
    const log = job
      ? await gh.text([...api, `repos/${owner}/${name}/actions/jobs/${job}/logs`]).catch(() => '')
      : ''
    return {
      kind: 'check',
      source: check.name,
      text: `${check.url}\n${endOf(log)}`.trim(),
      isFromOutsider: false,
    }
  }
  return [
    ...(await Promise.all(checks.filter(({ outcome }) => outcome === 'failing').map(describe))),
    ...commentsIn(reviews),
    ...reviewThreads.nodes
      .filter(({ isResolved }) => !isResolved)
      .flatMap((thread) =>
        commentsIn(
          thread.comments,
          [thread.path, thread.line ?? thread.originalLine].filter(Boolean).join(':'),
        ),
      ),
    ...commentsIn(comments),
  ]
}

function commentsIn({ nodes }: z.output<typeof commentsSchema>, place?: string): Feedback[] {
  return nodes
    .filter(({ body, isMinimized }) => body.trim() && !isMinimized)
    .map(({ author, authorAssociation, body }) => ({
      kind: 'comment',
      source: [author?.login ?? 'ghost', place].filter(Boolean).join(' · '),
      text: (body.length > MAX_CHARS ? `${head(body, MAX_CHARS)}…` : body).replaceAll('\r\n', '\n'),
      isFromOutsider: !INSIDERS.includes(authorAssociation),
    }))
}

/** What led up to a job's last error. Only its cleaning up follows that. */
function endOf(log: string): string {
  const lines = log.split(/\r?\n/)
  const last = lines.findLastIndex((line) => line.includes('##[error]'))
  const kept = (last < 0 ? lines : lines.slice(0, last + 1)).slice(-100)
  return tail(
    stripVTControlCharacters(kept.map((line) => line.replace(/^\S+T[\d:.]+Z /, '')).join('\n')),
    MAX_CHARS,
  )
}
