import { codedOf, conflict } from '#shared/errors'
import { firstFew } from '#shared/language/coded'
import { commitAt, entries, GitError, isAncestor, orUndefined, type Git } from './git'

/** A prompt would wait for ever. Git also runs with no terminal, which ssh would otherwise open. */
const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
}

/** A local branch, and where it is published. */
export interface Head {
  local: string
  remote: string
  branch: string
}

export interface PushedHead extends Head {
  /** What the remote had there when git last looked. A clone of a single branch does not keep track. */
  commit?: string
}

interface Remote {
  /** Where a push goes, without any password. */
  url: string
  /** The account in an address such as `host:owner/name`. A folder has none. */
  owner: string | undefined
}

const linesOf = (output: string | undefined): string[] => output?.split('\n').filter(Boolean) ?? []

export async function remoteNames(git: Git): Promise<string[]> {
  return linesOf(await git('remote'))
}

export async function remoteOf(git: Git, name: string): Promise<Remote> {
  const [pushes, fetch] = await Promise.all([
    git('remote', 'get-url', '--push', '--all', '--', name).then(linesOf),
    git('remote', 'get-url', '--', name),
  ])
  const [owner] = [...pushes, fetch].flatMap(
    (url) => /^(?:\w+:\/\/[^/]+\/|[^/]{2,}:)([^/]+)\/[^/]+\/?$/.exec(url)?.[1] ?? [],
  )
  return { url: pushes.map((url) => url.replace(/(?<=^\w+:\/\/)[^/]*@/, '')).join(', '), owner }
}

async function upstreamOf(git: Git, local: string): Promise<Head | undefined> {
  const [remote, ref] = await Promise.all(
    ['remote', 'merge'].map((key) => orUndefined(git('config', `branch.${local}.${key}`))),
  )
  return remote && remote !== '.' && ref
    ? { local, remote, branch: ref.replace('refs/heads/', '') }
    : undefined
}

/** Where a branch goes under its own name. An upstream of another name is what it started from. */
export async function headOf(git: Git, local: string): Promise<Head> {
  const [names, own, general, upstream] = await Promise.all([
    remoteNames(git),
    orUndefined(git('config', `branch.${local}.pushRemote`)),
    orUndefined(git('config', 'remote.pushDefault')),
    upstreamOf(git, local),
  ])
  const choices = [
    own,
    general,
    upstream?.branch === local && upstream.remote,
    'origin',
    names.length === 1 && names[0],
  ]
  const remote = choices.flatMap((choice) => names.filter((name) => name === choice))[0]
  if (!remote) throw conflict(names.length > 0 ? 'pull.whichRemote' : 'pull.noRemote')
  return { local, remote, branch: local }
}

export async function isDefaultBranch(git: Git, { remote, branch }: Omit<Head, 'local'>): Promise<boolean> {
  const named = await orUndefined(git('symbolic-ref', '--quiet', `refs/remotes/${remote}/HEAD`))
  return named === trackingRef(remote, branch) || branch === 'main' || branch === 'master'
}

export async function isOnOwnBranch(git: Git): Promise<boolean> {
  const branch = (await orUndefined(git('branch', '--show-current'))) ?? ''
  return branch !== '' && !(await isDefaultBranch(git, { remote: 'origin', branch }))
}

export function trackingRef(remote: string, branch: string): string {
  return `refs/remotes/${remote}/${branch}`
}

/** The branches that a checkout has been on since a time and that were pushed, the present one first. */
export async function pushedHeads(git: Git, since: number): Promise<PushedHead[]> {
  const remotes = await remoteNames(git)
  if (remotes.length === 0) return []
  const left = (await reflogSince(git, 'HEAD', since)).flatMap(
    (subject) => /^checkout: moving from (\S+)/.exec(subject)?.[1] ?? [],
  )
  const heads: PushedHead[] = []
  for (const local of new Set([await git('branch', '--show-current'), ...left].filter(Boolean))) {
    const upstream = await upstreamOf(git, local)
    const renamed = upstream && upstream.branch !== local ? [upstream] : []
    for (const head of [...remotes.map((remote) => ({ local, remote, branch: local })), ...renamed]) {
      const ref = trackingRef(head.remote, head.branch)
      const commit = await commitAt(git, ref)
      const isPushed =
        head.branch === local
          ? commit !== undefined || (upstream?.remote === head.remote && renamed.length === 0)
          : (await reflogSince(git, ref, since)).includes('update by push') &&
            (await isAncestor(git, ref, `refs/heads/${local}`))
      if (isPushed && !(await isDefaultBranch(git, head))) heads.push({ ...head, ...(commit && { commit }) })
    }
  }
  return heads
}

async function reflogSince(git: Git, ref: string, since: number): Promise<string[]> {
  const log = git(
    'reflog',
    '--max-count=200',
    '--no-show-signature',
    '--date=unix',
    '--format=%gd %gs',
    ref,
    '--',
  )
  return linesOf(await orUndefined(log)).flatMap((line) => {
    const [, seconds, subject = ''] = /@\{(\d+)\} (.*)/.exec(line) ?? []
    return Number(seconds) >= Math.floor(since / 1000) ? [subject] : []
  })
}

export interface CommitText {
  subject: string
  body: string
}

/** The commits up to `tip` that `others` lack, newest first. */
export async function commitsBeyond(git: Git, tip: string, ...others: string[]): Promise<CommitText[]> {
  const log = await entries(
    git('log', '-z', '--no-show-signature', '--format=%s%n%b', tip, '--not', ...others, '--'),
  )
  return log.map((text) => {
    const [subject = '', ...body] = text.split('\n')
    return { subject, body: body.join('\n').trim() }
  })
}

/** Newest first. */
export async function latestCommits(
  git: Git,
  tip: string,
  count: number,
): Promise<{ id: string; authoredAt: number; subject: string }[]> {
  const log = git(
    'log',
    '-z',
    '--no-show-signature',
    '--format=%H%n%at%n%s',
    `--max-count=${count}`,
    tip,
    '--',
  )
  return (await entries(log)).map((text) => {
    const [id = '', seconds, subject = ''] = text.split('\n')
    return { id, authoredAt: Number(seconds) * 1000, subject }
  })
}

/** Refuses if any commit that the push would publish touches one of the files, even if a later one removes it. */
export async function checkUnpublished(
  git: Git,
  { remote }: Head,
  tip: string,
  files: string[],
): Promise<void> {
  if (files.length === 0) return
  const options = [
    '--format=',
    '--name-only',
    '--no-renames',
    '--no-show-signature',
    '--diff-merges=combined',
    '--root',
  ]
  const touched = new Set(
    await entries(git('log', '-z', ...options, tip, '--not', `--remotes=${remote}`, '--')),
  )
  const leaked = files.filter((file) => touched.has(file))
  if (leaked.length > 0) throw conflict('pull.includedFiles', { paths: firstFew(leaked) })
}

/** Pushes one commit to one branch and nothing else, whatever the configuration would add. It never forces. */
export async function push(git: Git, { remote, branch }: Head, commit: string): Promise<void> {
  const options = ['--porcelain', '--no-follow-tags', '--recurse-submodules=check']
  try {
    await git.with({ variables: NO_PROMPTS })(
      'push',
      ...options,
      '--',
      remote,
      `${commit}:refs/heads/${branch}`,
    )
  } catch (error) {
    if (error instanceof GitError && /\t\[rejected\] \((fetch first|non-fast-forward)\)/.test(error.stdout))
      throw conflict('pull.behind', { remote, branch })
    throw conflict('pull.notPushed', { remote, branch, cause: codedOf(error) })
  }
}
