import type { OpenTarget } from '#shared/customising'
import { supervisor } from '../../../data/supervisor'

/** Rejects with the remedy if the program is missing. */
export async function openFolder(path: string, target: OpenTarget): Promise<void> {
  await supervisor.call('folders.open', { path, target })
}
