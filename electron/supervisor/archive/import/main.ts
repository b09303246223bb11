import { parentPort, workerData } from 'node:worker_threads'
import { createBirpc } from 'birpc'
import { importPath } from './import-path'
import type { ArchiveHost, Job } from './protocol'
import { FolderWatcher } from './watch-folder'

// The thread that reads Claude Code's files, so that the supervisor's own never waits for them.

const job = workerData as Job
const host = createBirpc<ArchiveHost>(
  {},
  {
    post: (message: object) => parentPort?.postMessage(message),
    on: (receive) => parentPort?.on('message', receive),
    timeout: -1,
  },
)

const work = job.kind === 'import' ? importPath(job, host) : new FolderWatcher(job, host).run()
void work.then(() => parentPort?.close())
