import { codedOf } from '#shared/errors'
import type { Coded } from '#shared/language/coded'
import type { Launch } from '../client/launch'
import { ensureSupervisor } from '../client/supervisor-process'

export type StarterReport = { url: string } | { failure: Coded }

// The entry of the utility process in which `reachSupervisor` starts one.
process.parentPort.once('message', ({ data }) => {
  void ensureSupervisor(data as Launch)
    .then(
      (url) => ({ url }),
      (error: unknown) => ({ failure: codedOf(error) }),
    )
    .then((report: StarterReport) => process.parentPort.postMessage(report))
})
