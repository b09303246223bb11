import { expect, test } from 'vitest'
import { word } from '#shared/language/coded'
import { serverTools, toolOutput } from './server-tools'

const offered = (...schemas: object[]) =>
  serverTools(
    schemas.map((schema, index) => ({ name: `t${index}`, inputSchema: { type: 'object', ...schema } })),
    'mcp__s__',
    async () => ({ content: [] }),
  )

test('rewrites older drafts and drops unknown keywords, but not properties that are named like them', () => {
  const [tool] = offered({
    $schema: 'http://json-schema.org/draft-07/schema#',
    'x-order': 1,
    definitions: { size: { type: 'number', minimum: 0, exclusiveMinimum: true, nullable: true } },
    properties: {
      nullable: { $ref: '#/definitions/size' },
      pair: {
        type: 'array',
        items: [{ type: 'string', required: true, pattern: '(?P<a>x)' }],
        additionalItems: false,
      },
    },
  }).tools
  expect(tool.inputSchema).toEqual({
    type: 'object',
    $defs: { size: { type: ['number', 'null'], minimum: 0, exclusiveMinimum: 0 } },
    properties: {
      nullable: { $ref: '#/$defs/size' },
      pair: { type: 'array', prefixItems: [{ type: 'string', pattern: '(?P<a>x)' }], items: false },
    },
  })
  expect(tool.input.safeParse({ nullable: null, pair: ['a'] }).success).toBe(true)
  expect(tool.input.safeParse({ nullable: 0 }).error?.issues).toMatchObject([
    { path: ['nullable'], message: 'must be > 0' },
  ])
})

test('moves what the API refuses at the top level into the description, and still checks it', () => {
  const [tool] = offered({
    properties: { $filter: { type: 'string' } },
    oneOf: [{ properties: { id: { type: 'number' } }, required: ['id'] }, { required: ['name'] }],
  }).tools
  expect(tool.inputSchema).toEqual({
    type: 'object',
    properties: { id: { type: 'number' } },
    additionalProperties: true,
    description: expect.stringMatching(/"oneOf".*"\$filter"/),
  })
  const inputs = [{ id: 1, $filter: 'a' }, {}, { id: 1, $filter: 2 }]
  expect(inputs.map((input) => tool.input.safeParse(input).success)).toEqual([true, false, false])
})

test('leaves out only the tool whose schema is broken, and says why', () => {
  const { tools, problems } = offered(
    { properties: { a: { type: 'text' } } },
    { properties: { a: { $ref: '#/absent' } } },
    {},
  )
  expect(tools.map(({ name }) => name)).toEqual(['mcp__s__t2'])
  expect(problems.map((problem) => word(problem))).toEqual([
    expect.stringMatching(/t0.*properties\/a\/type/),
    expect.stringMatching(/t1.*#\/absent/),
  ])
})

test('turns any result into blocks that the API accepts', async () => {
  const texts = async (result: any) => (await toolOutput(result)).content.map((block: any) => block.text)
  expect(await texts({ content: [{ type: 'text', text: ' ' }] })).toEqual(['[No output]'])
  expect(await texts({ content: [{ type: 'text', text: '\x1b[31ma\ud83d' }] })).toEqual(['a\ufffd'])
  expect(await texts({ content: [{ type: 'text', text: 'Done' }], structuredContent: { a: 1 } })).toEqual([
    'Done',
    '{\n "a": 1\n}',
  ])
  expect(await texts({ content: [{ type: 'image', mimeType: 'image/png', data: 'AAAA' }] })).toEqual([
    expect.stringContaining('An image is left out'),
  ])
})
