// The process that `runThrowaway` starts. The job has a thread, so that this one is free to hear its parent go.
import { Worker } from 'node:worker_threads'

export interface Order {
  program: string
  job: unknown
}

export type Report = { result: unknown } | { failure: string }

const report = (message: Report): void => void process.send?.(message)
// `process.exit` would wait for a thread that is stuck in native code.
const die = (): void => void process.kill(process.pid, 'SIGKILL')

process.once('disconnect', die)
process.once('message', ({ program, job }: Order) => {
  new Worker(program, { workerData: job })
    .once('message', (result: unknown) => report({ result }))
    // WebAssembly traps when its memory is used up.
    .once('error', ({ name, message }: Error) =>
      name === 'RuntimeError' ? die() : report({ failure: message }),
    )
})
