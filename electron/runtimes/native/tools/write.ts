import { z } from 'zod'
import type { TextFile } from '../../../platform/exact-text'
import { fileChangeTool } from './files/file-change'
import { assertEncodable } from './files/text-file'
import { endingAt, keepLineEndings } from './files/replace-text'

const input = z.object({
  file_path: z.string().min(1).describe("Absolute, or relative to the shell's folder."),
  content: z.string().describe('Everything that the file should hold.'),
})

/** What the model reads in place of a secret. Written back, it would destroy the secret. */
const BLANKED = /\[(?:API key|token|header|proxy with its login) withheld\]/g

const description = `Creates a file, with any folders that it needs, or replaces all of an existing one.

- To change part of a file, use Edit: it is cheaper, and cannot lose the rest.
- An existing file must have been read with Read, and not have changed since. It keeps its line endings, encoding and permissions.
- A new file is written exactly as given, in UTF-8.`

export const writeTool = fileChangeTool({ name: 'Write', description, input }, ({ file_path, content }) => {
  const rewrite = (file: TextFile): string => {
    const blank = content.match(BLANKED)?.find((each) => !file.text.includes(each))
    if (blank) {
      throw new Error(
        `${blank} stands for a secret that you were not shown, and writing it would destroy that. Use Edit on the other parts of the file.`,
      )
    }
    assertEncodable(content, file)
    return /[\r\n]/.test(file.text) ? keepLineEndings(file.text, content, endingAt(file.text, 0)) : content
  }
  const hookFields = (isNew: boolean): object => ({ type: isNew ? 'create' : 'update', content })
  return { filePath: file_path, given: content, creates: true, rewrite, hookFields }
})
