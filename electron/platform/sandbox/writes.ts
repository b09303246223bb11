import { once } from 'node:events'
import { createServer } from 'node:net'
import { normalize } from 'node:path'
import { createInterface } from 'node:readline'
import { z } from 'zod'
import { unlessThrown } from '#shared/errors'

const NO_FILE = /^\/(?:dev|proc)(?:\/|$)/

const reportSchema = z.object({ syscall: z.string(), path: z.string().startsWith('/') })

/** A system call that would change a path. It may have succeeded or not, and a hostile program can fake it. */
export type Write = z.infer<typeof reportSchema>

/** Listens for the seccomp helper's reports on one command. Its result waits for the last of them. */
export async function observeWrites(
  socket: string,
  onWrite: (write: Write) => void,
): Promise<() => Promise<void>> {
  const server = createServer((connection) => {
    createInterface({ input: connection })
      .on('error', () => undefined)
      .on('line', (line) => {
        const write = unlessThrown(() => reportSchema.parse(JSON.parse(line)))
        const path = write && normalize(write.path).replace(/(?<=.)\/$/, '')
        if (path && !NO_FILE.test(path)) onWrite({ ...write, path })
      })
  })
  await once(server.listen(socket), 'listening')
  return async () => {
    await once(server.close(), 'close')
  }
}
