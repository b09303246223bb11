import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import type { SessionId } from '#shared/ids'
import { findRanges } from '#shared/search-text'
import { notice, textBlock, textResult } from '#shared/transcript'
import { newAgent } from '../agents/new-agent'
import { Database } from './database'
import { Store } from './store'

function archive() {
  const store = new Store(new Database(':memory:'))
  onTestFinished(() => store.close())
  function add(name: string, ...texts: string[]) {
    const id = name as SessionId
    const lead = newAgent({
      sessionId: id,
      kind: 'lead',
      type: 'lead',
      description: name,
      model: 'm',
      cwd: `/${name}`,
    })
    store.sessions.insert({
      ...{ id, leadId: lead.id, title: name, cwd: lead.cwd, options: { cwd: lead.cwd }, env: {}, grants: [] },
      ...{ budgetUsd: null, source: 'treeline', sourceId: null, createdAt: 0 },
    })
    store.agents.insert(lead, { definition: null, task: '' })
    store.transcripts.append(
      lead,
      texts.map((text) => notice('info', text)),
    )
    while (store.search.indexSome());
    return id
  }
  const marked = (query: string, filter = {}) =>
    store.search
      .find(query, filter, 10)
      .flatMap(({ snippet, highlights }) => highlights.map((range) => snippet.slice(...range)))
  return { store, add, marked }
}

test.each([
  ['권한', '파일 권한을 확인했다', ['권한']],
  ['권한', '접근권한이 없다', ['권한']],
  ['권한', '한 권의 책, 인권 한계', []],
  ['권', '인권', ['권']],
  ['권한'.normalize('NFD'), '권한을', ['권한']],
  ['권한', '파일 권한을'.normalize('NFD'), ['권한'.normalize('NFD')]],
  ['api', 'API를 호출', ['API']],
  ['API를', '이 api를 호출', ['api를']],
  ['権限', 'ファイルの権限を確認', ['権限']],
  ['ガイド', 'ｶﾞｲﾄﾞを読む', ['ｶﾞｲﾄﾞ']],
  ['สิทธิ์', 'ไม่มีสิทธิ์เข้าถึง', ['สิทธิ์']],
  ['foo-bar.ts', 'Edit src/foo-bar.ts now', ['foo-bar.ts']],
  ['foo-bar.ts', 'bar foo ts', []],
  ['snake_case', 'a snake_case_name', ['snake_case']],
  ['STRASSE cafe', 'Die Straße zum Cafe\u0301 dort', ['Straße', 'Cafe\u0301']],
  ['ОШИБКА', 'Ошибка: нет', ['Ошибка']],
  ['permiss', 'No permissions', ['permiss']],
  ['"permiss"', 'No permissions', []],
  ['"rate limit"', 'limit the rate', []],
  ['NOT (a OR', 'not a, or b', ['not', 'a', 'or']],
  ['failed', '2 \x1b[1;31mFAILED\x1b[0m', ['FAILED']],
  ['✅', 'Tests✅️done', ['✅']],
])('searching for %j in %j marks %j', (query, text, marks) => {
  const { store, add, marked } = archive()
  add('a', text)
  expect(marked(query)).toEqual(marks)
  expect(store.search.find(query, {}, 10)).toHaveLength(marks.length > 0 ? 1 : 0)
})

test('no query is an error', async () => {
  const { store, add } = archive()
  add('a', 'a "b" 권한')
  const syntax = fc.constantFrom(...'"*^:(){}-+\'\\\0 a권·ー©'.split(''), 'NEAR', 'AND', '\ud800')
  const query = fc.oneof(fc.string({ unit: syntax }), fc.string({ unit: 'binary' }))
  await fc.assert(
    fc.property(query, (text) => store.search.find(text, {}, 10).length <= 1),
    { numRuns: 2000 },
  )
})

test('a snippet is one short line around a match deep in a long text', () => {
  const { store, add } = archive()
  add('a', `${'İ before\n'.repeat(5000)}needle ${'after '.repeat(5000)}`)
  expect(store.search.find('needle', {}, 1)[0]!.snippet).toMatch(/^….{20,50}needle.{100,130}…$/)
})

test('a filter narrows a search, and a deleted session’s words do not pass to the entries after it', () => {
  const { store, add, marked } = archive()
  add('a', 'Shared')
  const id = add('b', 'SHARED secret')
  expect(marked('shared', { project: '/a' })).toEqual(['Shared'])
  store.archive.delete(id)
  // Its entries are still there, and must not use up the limit.
  expect(store.search.find('shared', {}, 1).map(({ snippet }) => snippet)).toEqual(['Shared'])
  while (store.erasures.deleteSome());
  add('c', 'fresh')
  expect(store.search.find('secret', {}, 10)).toEqual([])
  expect([marked('shared'), marked('fresh')]).toEqual([['Shared'], ['fresh']])
})

test('a title is found unless an entry shows its session, and dates apply to each entry', () => {
  const { store, add } = archive()
  const { leadId } = store.sessions.get(add('Résumé of the cart', 'Nothing here'))
  add('Cart', 'The cart is full')
  const found = (query: string, filter = {}, limit = 10) =>
    store.search.find(query, filter, limit).map(({ kind, snippet }) => `${kind}: ${snippet}`)
  expect(found('CART')).toEqual(['title: Résumé of the cart', 'notice: The cart is full'])
  expect([found('cart resum'), found('"resum"'), found('art')]).toEqual([
    ['title: Résumé of the cart'],
    [],
    [],
  ])
  expect(found('cart', { project: '/Cart' })).toHaveLength(1)
  expect(found('cart', {}, 1)).toHaveLength(1)

  store.transcripts.append(
    store.agents.get(leadId),
    [10, 20, 30].map((at) => ({ ...notice('info', `Dated ${at}`), at })),
  )
  while (store.search.indexSome());
  expect(found('dated', { from: 15, to: 25 })).toEqual(['notice: Dated 20'])
  expect(store.search.find('resume', { from: 15, to: 25 }, 10)).toMatchObject([{ kind: 'title', at: 20 }])
  expect(found('resume', { from: 21, to: 29 })).toEqual([])
})

test('a snippet has none of the tags that wrap text for the model, and all of the user’s', () => {
  const { store, add } = archive()
  const lead = store.agents.get(store.sessions.get(add('a')).leadId)
  const wrapped =
    '<task-notification><summary>Digger done</summary><result>Found gold</result></task-notification>'
  store.transcripts.append(lead, [
    { kind: 'message', origin: 'report', content: [textBlock(wrapped)], display: 'Found gold' },
    { kind: 'message', origin: 'user', content: [textBlock('Parse <result>silver</result>')] },
    {
      kind: 'reply',
      content: [{ type: 'tool_use', id: 'c', name: 'Read', input: {} }],
      model: 'm',
      stopReason: null,
    },
    textResult('c', 'error', '<tool_use_error>No copper</tool_use_error>'),
  ])
  while (store.search.indexSome());
  expect(
    ['gold', 'digger', 'silver', 'copper'].map((word) => store.search.find(word, {}, 1)[0]?.snippet),
  ).toEqual(['Found gold', 'Digger done Found gold', 'Parse <result>silver</result>', 'No copper'])
})

test('find within a transcript takes its text literally, inside words too', () => {
  expect(findRanges('ß checkPERMISSION(a.b) aXb', 'permission(a.b')).toEqual([[7, 21]])
  expect(findRanges('a b', ' ')).toEqual([])
})
