// Runs through `runThrowaway`: even making an entry waits for the Secret Service, and cannot be interrupted.
import { parentPort, workerData } from 'node:worker_threads'
import { Entry } from '@napi-rs/keyring'

export type KeychainAction = { action: 'read' | 'remove' } | { action: 'write'; key: string }

const job = workerData as KeychainAction & { account: string }
// The other store on Linux, the kernel's, forgets at the next boot.
const entry = new Entry('Treeline', job.account, { linux: { store: 'secret-service' } })
if (job.action === 'write') entry.setPassword(job.key)
if (job.action === 'remove') entry.deleteCredential()
parentPort?.postMessage(job.action === 'read' ? entry.getPassword() : null)
