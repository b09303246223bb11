import { existsSync, globSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'

const PAGES = globSync(['*.md', 'docs/*.md', 'examples/**/README.md'])

const proseOf = (page: string) => readFileSync(page, 'utf8').replace(/^```[^]*?^```/gm, '')
const matchesIn = (page: string, pattern: RegExp) =>
  Array.from(proseOf(page).matchAll(pattern), ([, match = '']) => match)
const linksIn = (page: string) => matchesIn(page, /\]\((?!https?:)([^)]+)\)/g)

/** As GitHub makes them from headings. */
const anchorsIn = (page: string) =>
  matchesIn(page, /^#+ (.+)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  )

test.each(PAGES)('every link and source path in %s leads somewhere', (page) => {
  const brokenLinks = linksIn(page).filter((link) => {
    const [path, anchor] = link.split('#')
    const target = path ? join(dirname(page), path) : page
    return !existsSync(target) || (anchor !== undefined && !anchorsIn(target).includes(anchor))
  })
  const paths = matchesIn(page, /`((?:electron|renderer|shared|tests|e2e)\/[\w./-]*)`/g)
  expect([...brokenLinks, ...paths.filter((path) => !existsSync(path))]).toEqual([])
})

test('the README lists every page of the manual', () => {
  const pages = globSync('docs/*.md').map((page) => page.replaceAll('\\', '/'))
  expect(pages).toContain('docs/first-session.md')
  expect(linksIn('README.md')).toEqual(expect.arrayContaining(pages))
})
