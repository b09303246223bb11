// The thread that answers long queries, on a connection of its own that cannot write.
import { parentPort, workerData } from 'node:worker_threads'
import { createBirpc } from 'birpc'
import { Database } from '../store/database'
import { eraseInBackup } from '../store/erasure'
import { Store } from '../store/store'
import { queriesOf, type Queries } from './queries'

export interface ThreadFunctions {
  query: (name: keyof Queries, args: unknown[]) => unknown
  eraseInBackup: typeof eraseInBackup
  end: () => void
}

const store = new Store(new Database(workerData as string, 'read-only'))
const queries = queriesOf(store)

createBirpc<object, ThreadFunctions>(
  {
    // In a transaction, so that all of it is read as of one commit.
    query: (name, args) => store.transaction(() => Reflect.apply(queries[name], undefined, args) as unknown),
    eraseInBackup,
    end() {
      store.close()
      parentPort?.close()
    },
  },
  {
    post: (message: object) => parentPort?.postMessage(message),
    on: (receive) => parentPort?.on('message', receive),
  },
)
