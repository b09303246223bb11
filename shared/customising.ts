import { z } from 'zod'

const openTargetSchema = z.enum(['editor', 'terminal', 'file-manager'])
export type OpenTarget = z.infer<typeof openTargetSchema>

const path = z.string().min(1, 'The path is empty.')

export const CUSTOMISING_QUERIES = {}

export const CUSTOMISING_COMMANDS = {
  /** Starts the program on the supervisor's machine. */
  'folders.open': z.object({ path, target: openTargetSchema }),
}

export interface CustomisingResults {
  'folders.open': null
}
