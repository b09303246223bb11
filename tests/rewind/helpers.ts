import type { Params } from '#shared/methods'
import type { TestTreeline } from '#testing/treeline'

export function checkpointsOf(treeline: TestTreeline, id: string) {
  return treeline.client.call('checkpoints.list', { id })
}

export function rewind(
  treeline: TestTreeline,
  id: string,
  checkpoint: string,
  options: Pick<Params<'checkpoints.rewind'>, 'only' | 'shown' | 'keep' | 'overwrite'> = {},
) {
  return treeline.client.call('checkpoints.rewind', { id, checkpoint, ...options })
}

export async function send(treeline: TestTreeline, id: string, text: string) {
  await treeline.client.call('agents.send', { id, text })
  return treeline.settled(id)
}
