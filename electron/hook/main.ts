import { once } from 'node:events'
import { readFileSync, statSync } from 'node:fs'
import { json } from 'node:stream/consumers'
import { WebSocket } from 'ws'
import type { Address } from '../client/address'
import { runsSince } from '../platform/processes/process-table'

// Claude Code's PermissionRequest hook: it carries one prompt to the supervisor, and the answer back.
// Whatever goes wrong, it ends without a decision, which leaves the prompt to the terminal.
// It starts for every prompt, so it loads neither the client nor a schema.

const PING_MS = 500
/** Pings are counted and the clock is not read, so that putting the computer to sleep loses no prompt. */
const MAX_MISSED_PINGS = 6

async function relay(addressFile = ''): Promise<void> {
  const input = await json(process.stdin)
  const address = JSON.parse(readFileSync(addressFile, 'utf8')) as Address
  // Once the supervisor is gone, any program could listen on its port and allow the call.
  if (!(await runsSince(address.pid, statSync(addressFile).mtimeMs))) return

  const socket = new WebSocket(`ws://127.0.0.1:${address.port}/rpc?token=${address.token}`)
  let missed = 0
  setInterval(() => {
    if (++missed > MAX_MISSED_PINGS) end()
    if (socket.readyState === socket.OPEN) socket.ping()
  }, PING_MS)
  socket
    .on('pong', () => (missed = 0))
    .on('error', end)
    .on('close', end)
  await once(socket, 'open')

  const params = { input, askedAt: performance.timeOrigin, project: process.env.CLAUDE_PROJECT_DIR }
  socket.send(JSON.stringify({ id: 'hook', method: 'terminals.ask', params }))
  const decision = await new Promise((resolve) => {
    socket.on('message', (data: Buffer) => {
      const { id, result } = JSON.parse(data.toString()) as { id?: string; result?: unknown }
      if (id !== undefined) resolve(result)
    })
  })
  if (!decision) return
  socket.off('close', end)
  const output = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } }
  await new Promise((written) => process.stdout.write(JSON.stringify(output), written))
}

function end(): never {
  process.exit(0)
}

relay(process.argv[2]).then(end, end)
