// Runs through `runDecoder`, since PDFium cannot be interrupted and never gives memory back.
import { parentPort, workerData } from 'node:worker_threads'
import { PDFiumLibrary, type PDFiumPage } from '@hyzyla/pdfium'

const PICTURE_PIXELS = 1568

export interface PdfJob {
  bytes: Uint8Array
  first: number
  last: number
  /** It stops before a page that would take the text past this, unless that is the first. */
  maxChars: number
}

export interface PdfPage {
  text: string
  /** A JPEG, in base64. */
  picture?: string
}

export interface PdfContent {
  total: number
  pages: PdfPage[]
}

async function read({ bytes, first, last, maxChars }: PdfJob): Promise<PdfContent> {
  const document = await (await PDFiumLibrary.init()).loadDocument(bytes)
  const total = document.getPageCount()
  // What is typed into a form belongs to no page's content.
  const hasForm = Buffer.from(bytes).includes('/AcroForm')
  const pages: PdfPage[] = []
  let room = maxChars
  for (let number = first; number <= Math.min(last, total); number++) {
    const page = document.getPage(number - 1)
    const text = page.getText().replaceAll('\r\n', '\n').toWellFormed().trim()
    room -= text.length
    if (room < 0 && pages.length > 0) break
    const isOnlyText = text !== '' && !hasForm && page.objects().every(({ type }) => type === 'text')
    pages.push({ text, picture: isOnlyText ? undefined : await pictureOf(page) })
    page.close()
  }
  return { total, pages }
}

async function pictureOf(page: PDFiumPage): Promise<string> {
  const { originalWidth, originalHeight } = page.getOriginalSize()
  const scale = PICTURE_PIXELS / Math.max(originalWidth, originalHeight)
  const { data, width, height } = await page.render({ scale, colorSpace: 'RGBA', renderFormFields: true })
  const { default: sharp } = await import('sharp')
  const image = sharp(data, { raw: { width, height, channels: 4 } })
  return (await image.jpeg().toBuffer()).toString('base64')
}

void read(workerData as PdfJob).then((content) => parentPort?.postMessage(content))
