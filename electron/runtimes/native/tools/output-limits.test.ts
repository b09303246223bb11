import { readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { expect, test } from 'vitest'
import { textBlock, textOf, type ImageBlock } from '#shared/transcript'
import { toolBench } from '#testing/tool-bench'
import { capOutput, MAX_OUTPUT_CHARS } from './output-limits'

test('leaves a text that fits alone', async () => {
  const output = { content: [textBlock('a'.repeat(MAX_OUTPUT_CHARS))] }
  expect(await capOutput(output, toolBench().context)).toBe(output)
})

test('keeps both ends in whole characters, and everything in a file', async () => {
  const { context } = toolBench({}, { callId: '../../escape' })
  const whole = `start${'😀'.repeat(40_000)}end`
  const image: ImageBlock = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: '' } }
  const output = await capOutput({ status: 'error', content: [textBlock(whole), image] }, context)
  const text = textOf(output.content)
  const file = /is in (\S+);/.exec(text)![1]

  expect(text).toMatch(/^start😀[^]*😀end$/u)
  expect(text.isWellFormed()).toBe(true)
  expect(text.length).toBeLessThanOrEqual(MAX_OUTPUT_CHARS)
  expect(output).toMatchObject({ status: 'error', content: [{ type: 'text' }, image] })
  expect(dirname(file)).toBe(context.outputFolder)
  expect(readFileSync(file, 'utf8')).toBe(whole)
})

test('names the saved file once it is whole, so that it can be blanked', async () => {
  const whole = 'a'.repeat(MAX_OUTPUT_CHARS + 1)
  const saved: string[] = []
  await capOutput({ content: [textBlock(whole)] }, toolBench().context, async (path) => {
    saved.push(readFileSync(path, 'utf8'))
  })
  expect(saved).toEqual([whole])
})

test('still answers when the file cannot be written', async () => {
  const outputFolder = toolBench({ file: '' }).path('file/output')
  const { content } = await capOutput({ content: [textBlock('a'.repeat(40_000))] }, { outputFolder })
  expect(textOf(content)).toContain('could not be saved')
})
