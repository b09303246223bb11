import { z } from 'zod'
import { fileChangeTool } from './files/file-change'
import { occursOnce, replaceText } from './files/replace-text'
import type { TextFile } from '../../../platform/exact-text'

const input = z.object({
  file_path: z.string().min(1).describe("Absolute, or relative to the shell's folder."),
  old_string: z.string().describe('The exact text to replace.'),
  new_string: z.string().describe('What to put in its place. Empty deletes it.'),
  replace_all: z.boolean().optional().describe('Replace every occurrence, as for a rename. Default false.'),
})

const description = `Replaces an exact piece of text in a file.

- Read the file first. Your own edits need no second read. If something else changes it afterwards (a formatter, the user, another agent), an edit still applies if old_string occurs exactly once.
- old_string is plain text, not a pattern. Copy it with its indentation, and without Read's line numbers.
- It must occur exactly once, unless replace_all is set. Take just enough surrounding text to make it unique.
- Write line breaks as plain newlines: the file keeps its own line endings, encoding and permissions.
- Several edits in one turn are made in order.`

export const editTool = fileChangeTool({ name: 'Edit', description, input }, (request) => {
  const { file_path, old_string, new_string, replace_all = false } = request
  const rewrite = (file: TextFile): string => {
    if (old_string === '') throw new Error('old_string is empty. To set the whole content, use Write.')
    if (old_string === new_string) throw new Error('old_string and new_string are the same.')
    if (!old_string.isWellFormed()) throw new Error('old_string holds half of a character.')
    return replaceText(file, old_string, new_string, replace_all)
  }
  const stillApplies = (file: TextFile): boolean => occursOnce(file, old_string)
  const hookFields = (): object => ({ oldString: old_string, newString: new_string, replaceAll: replace_all })
  return { filePath: file_path, given: new_string, creates: false, rewrite, stillApplies, hookFields }
})
