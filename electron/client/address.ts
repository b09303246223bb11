import { readFile } from 'node:fs/promises'
import { z } from 'zod'
import { buildSchema } from '#shared/builds'
import { writeAtomically } from '../platform/atomic-write'
import type { DataFolder } from './data-folder'

const addressSchema = z.object({
  pid: z.number().int(),
  port: z.number().int(),
  token: z.string().min(32),
  build: buildSchema.optional(),
  /** The process that starts the next supervisor after a crash, with the secrets of this one. */
  keeper: z.number().int().optional(),
  /** Set while it makes way for a newer build, which it starts itself. */
  handingOverAt: z.number().optional(),
})

/** How to reach a supervisor. It outlives one, so that the next can serve the tabs that are still open. */
export type Address = z.infer<typeof addressSchema>

export async function readAddress(folder: DataFolder): Promise<Address | undefined> {
  try {
    return addressSchema.parse(JSON.parse(await readFile(folder.address, 'utf8')))
  } catch {
    return undefined
  }
}

export function writeAddress(folder: DataFolder, address: Address): void {
  writeAtomically(folder.address, JSON.stringify(address), 0o600)
}

export function urlOf({ port, token }: Pick<Address, 'port' | 'token'>): string {
  return `http://127.0.0.1:${String(port)}/?token=${token}`
}
