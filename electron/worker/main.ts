import { createBirpc } from 'birpc'
import { keepErrorCodes } from '../platform/ipc'
import { recordGroupsIn } from '../platform/processes/process-group'
import { MARK, ProcessRecords } from '../platform/processes/process-records'
import type { SupervisorApi, WorkerApi } from './protocol'
import { createWorker } from './worker'

const [, , recordsFolder = ''] = process.argv
recordGroupsIn(new ProcessRecords(recordsFolder, process.env[MARK]))

const { api, windUp } = createWorker(() => supervisor)

const supervisor = createBirpc<SupervisorApi, WorkerApi>(api, {
  post: (message: object) => process.send?.(message, () => undefined),
  on: (receive) => process.on('message', receive),
  timeout: -1,
  ...keepErrorCodes,
})

// One session's stray promise must not take the others on this worker down. The supervisor logs stderr.
process.on('unhandledRejection', (reason) => {
  if (process.connected) console.error(reason)
})

process.on('SIGTERM', () => {
  if (process.connected) process.disconnect()
})

// The supervisor has shut down or died. Either way, no agent may go on unrecorded.
process.once('disconnect', () => {
  const woundUp = windUp()
  supervisor.$close()
  void woundUp.finally(() => process.exit())
})
