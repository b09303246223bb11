import sharp from 'sharp'
import { expect, test } from 'vitest'
import { toolBench } from '#testing/tool-bench'
import { spawnTreeline } from '#testing/vitest'
import { call as calling, say } from '../../../../demo/script'
import { readTool } from '../read'

/** A PDF with a page for each content stream. */
function pdf(streams: string[], trailer = ''): string {
  const font = '/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>'
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${streams.length}/Kids[${streams.map((_, index) => `${3 + 2 * index} 0 R`).join(' ')}]>>`,
    ...streams.flatMap((stream, index) => [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 100]${font}/Contents ${4 + 2 * index} 0 R>>`,
      `<</Length ${stream.length}>>\nstream\n${stream}\nendstream`,
    ]),
  ]
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('')
  return `%PDF-1.4\n${body}trailer\n<</Root 1 0 R${trailer}>>\n%%EOF\n`
}

const words = (text: string) => `BT /F 12 Tf 10 50 Td (${text}) Tj ET`

test('gives the text of each page, a picture of one that holds more, and 20 pages at a time', async () => {
  const pages = [
    '1 0 0 rg 0 0 200 100 re f',
    ...Array.from({ length: 24 }, (_, index) => words(`Oak ${index + 2}`)),
  ]
  const { call } = toolBench({ report: pdf(pages) })
  const [start, part] = await Promise.all([
    call(readTool, { file_path: 'report' }),
    call(readTool, { file_path: 'report', pages: '24-30' }),
  ])
  expect(start.summary).toBe('pages 1–20 of 25')
  expect(start.text).toMatch(/^\[Page 1 of 25]\n\[It has no text layer.][^]*Oak 20\n\n.*pages "21-"/)
  const pictures = start.content.filter((block) => block.type === 'image')
  expect(pictures).toHaveLength(1)
  const { dominant } = await sharp(Buffer.from(pictures[0].source.data, 'base64')).stats()
  expect(dominant).toEqual({ r: 248, g: 8, b: 8 })
  expect(part.text).toBe('[Page 24 of 25]\nOak 24\n\n[Page 25 of 25]\nOak 25')
})

test('names the cause for an encrypted or broken PDF, and for pages that it lacks', async () => {
  const key = `<${'ab'.repeat(32)}>`
  const { call } = toolBench({
    'one.pdf': pdf([words('Oak')]),
    'locked.pdf': pdf(
      [words('Oak')],
      `/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${key}/U${key}>>/ID[<01><01>]`,
    ),
    'cut.pdf': pdf([words('Oak')]).slice(0, 40),
  })
  const read = (file_path, pages?) => expect(call(readTool, { file_path, pages })).rejects
  await Promise.all([
    read('locked.pdf').toThrow('is encrypted, and needs a password'),
    read('cut.pdf').toThrow('is a damaged or incomplete PDF'),
    read('one.pdf', '2').toThrow('the PDF has 1 page'),
    ...['0', '3-2', '1,3'].map((pages) => read('one.pdf', pages).toThrow('one page or one range')),
  ])
})

test('the built worker finds its reader, and the API takes the result', async () => {
  const treeline = await spawnTreeline({
    files: { 'chart.pdf': pdf([`${words('Oak')} 0 0 9 9 re f`]) },
    scenes: { Look: [calling('Read', { file_path: 'chart.pdf' }), ({ lastUserText }) => say(lastUserText)] },
  })
  expect((await treeline.run('Look')).result).toBe('[Page 1 of 1]\nOak')
})
