import { once } from 'node:events'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { writeFiles } from '../../electron/demo/sandbox'
import type { TestTreeline } from './treeline'
import { sh } from './worktrees'

/** For Treeline's environment. The proxy is a closed port, so whatever misses the socket below reaches nothing. */
export const GITHUB_ENV = {
  GH_TOKEN: 'not-a-real-token',
  HTTPS_PROXY: 'http://127.0.0.1:1',
  NO_PROXY: '127.0.0.1,localhost',
  GIT_ALLOW_PROTOCOL: 'file',
}

/**
 * Gives the project a remote that is named as GitHub's and pushes to a bare repository. The real gh sends all its
 * requests to a socket, where the little of GitHub's API that Treeline needs is answered.
 */
export async function startGitHub(treeline: TestTreeline) {
  const bare = join(treeline.root, 'remote.git')
  const socket = join(treeline.root, 'github.sock')
  const remote = (script: string) => sh(treeline, script, bare)
  const github = {
    bare,
    /** Runs a script in the bare repository. */
    remote,
    /** As GitHub's API has them, oldest first. */
    pulls: [] as Record<string, any>[],
    /** The names of the queries, and the paths of other requests. */
    requests: [] as string[],
    log: '',
    /** Awaited between the creation of a pull request and the answer. */
    afterCreating: (): unknown => undefined,
    add(fields: Record<string, unknown>) {
      const number = github.pulls.length + 1
      const pull = {
        number,
        id: `PR_${number}`,
        url: `https://github.com/acme/app/pull/${number}`,
        state: 'OPEN',
        isDraft: false,
        createdAt: new Date().toISOString(),
        baseRefName: 'main',
        headRepositoryOwner: { login: 'acme' },
        isCrossRepository: false,
        checks: [],
        ...Object.fromEntries(['reviews', 'comments', 'reviewThreads'].map((key) => [key, { nodes: [] }])),
        ...fields,
      }
      github.pulls.push(pull)
      return pull
    },
  }

  const shown = async (pull: Record<string, any>) => ({
    ...pull,
    headRefOid: pull.headRefOid ?? (await remote(`git rev-parse 'refs/heads/${pull.headRefName}'`)),
    statusCheckRollup: { nodes: [{ commit: { statusCheckRollup: { contexts: { nodes: pull.checks } } } }] },
  })

  async function answer(name: string, variables: Record<string, any>) {
    if (name === 'RepositoryInfo') {
      const names = { id: 'R_1', name: 'app', nameWithOwner: 'acme/app', owner: { login: 'acme' } }
      return {
        data: { repository: { ...names, defaultBranchRef: { name: 'main' }, viewerPermission: 'WRITE' } },
      }
    }
    if (name === 'PullRequestList' || name === 'PullRequestForBranch') {
      const branch = variables.headBranch ?? variables.headRefName
      const nodes = await Promise.all(github.pulls.filter((pull) => pull.headRefName === branch).map(shown))
      return { data: { repository: { pullRequests: { totalCount: nodes.length, nodes: nodes.reverse() } } } }
    }
    if (name === 'PullRequestByNumber' || name === 'Feedback')
      return {
        data: { repository: { pullRequest: github.pulls[(variables.pr_number ?? variables.number) - 1] } },
      }
    if (name !== 'PullRequestCreate') return { errors: [{ message: `Unexpected query ${name}` }] }
    const { draft, headRefName, ...input } = variables.input
    const [branch, fork] = headRefName.split(':').reverse()
    if (!(await remote(`git for-each-ref 'refs/heads/${input.baseRefName}'`)))
      return { errors: [{ message: 'Base ref must be a branch' }] }
    const origin = fork && { isCrossRepository: true, headRepositoryOwner: { login: fork } }
    const pullRequest = github.add({ ...input, isDraft: draft, headRefName: branch, ...origin })
    await github.afterCreating()
    return { data: { createPullRequest: { pullRequest } } }
  }

  const server = createServer(async (request, response) => {
    const edited = request.method === 'PATCH' && /^\/repos\/acme\/app\/pulls\/(\d+)$/.exec(request.url!)
    if (edited) {
      const pull = github.pulls[Number(edited[1]) - 1]!
      const { base = pull.baseRefName, body = pull.body } = (await json(request)) as Record<string, any>
      return response.end(JSON.stringify(Object.assign(pull, { baseRefName: base, body })))
    }
    if (request.url !== '/graphql') {
      github.requests.push(request.url!)
      return response.end(github.log)
    }
    const { query, variables } = (await json(request)) as Record<string, any>
    const name = /(?:query|mutation) (\w+)/.exec(query)?.[1] ?? query
    github.requests.push(name)
    response.setHeader('content-type', 'application/json').end(JSON.stringify(await answer(name, variables)))
  })
  await once(server.listen(socket), 'listening')
  treeline.onClose(() => server.close().closeAllConnections())
  await writeFiles(treeline.home, { '.config/gh/config.yml': `version: "1"\nhttp_unix_socket: ${socket}\n` })
  await sh(
    treeline,
    `git init -q --bare -b main ${bare}; git remote add origin https://github.com/acme/app.git
    git remote set-url --push origin ${bare}; git push -q origin main`,
  )
  return github
}

export const comment = (login: string, authorAssociation: string, body: string) => ({
  author: { login },
  authorAssociation,
  body,
  isMinimized: false,
})

export const checkRun = (name: string, conclusion: string | null, startedAt = '2026-01-02T00:00:00Z') => ({
  __typename: 'CheckRun',
  name,
  status: conclusion ? 'COMPLETED' : 'IN_PROGRESS',
  conclusion,
  startedAt,
  detailsUrl: 'https://github.com/acme/app/actions/runs/5/job/77',
})
