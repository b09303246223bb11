import { messageOf } from '#shared/errors'
import type { Launch } from '../client/launch'
import { ensureSupervisor } from '../client/supervisor-process'

export type StarterReport = { url: string } | { failure: string }

// The entry of the utility process in which `reachSupervisor` starts one.
process.parentPort.once('message', ({ data }) => {
  void ensureSupervisor(data as Launch)
    .then(
      (url) => ({ url }),
      (error: unknown) => ({ failure: messageOf(error) }),
    )
    .then((report: StarterReport) => process.parentPort.postMessage(report))
})
