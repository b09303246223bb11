import ignore from 'ignore'
import { hasWildcard, unescapePattern } from '../shell/patterns'
import { namesInFolder } from './disk'

/** How many more folder entries the globs of one command may look at. */
export interface GlobBudget {
  entries: number
}

/** The paths that bash would make of an absolute glob. Undefined once the budget is spent. */
export async function expandGlob(pattern: string, budget: GlobBudget): Promise<string[] | undefined> {
  let paths = ['']
  for (const segment of pattern.split('/').filter(Boolean)) {
    if (!hasWildcard(segment)) {
      paths = paths.map((path) => `${path}/${unescapePattern(segment)}`)
      continue
    }
    const matches = nameMatcher(segment)
    const found: string[][] = []
    for (const folder of paths) {
      const names = (await namesInFolder(`${folder}/`)) ?? []
      if ((budget.entries -= names.length + 1) < 0) return undefined
      // Before version 5.2, as on macOS, bash lets `.*` match `..`.
      found.push(['..', ...names].filter(matches).map((name) => `${folder}/${name}`))
    }
    paths = found.flat()
  }
  return paths
}

function nameMatcher(segment: string): (name: string) => boolean {
  const matcher = ignore({ ignorecase: false }).add({ pattern: `/x${segment}x` })
  const seesDotFiles = /^\\?\./.test(segment)
  // The padding keeps `..`, `**` and a last space from meaning what they do in a gitignore file.
  return (name) => (seesDotFiles || !name.startsWith('.')) && matcher.ignores(`x${name}x`)
}
