import { once } from 'node:events'
import { WebSocket } from 'ws'
import { socketUrlOf } from '#shared/client'
import { GREETINGS } from '#shared/machines'
import { findSupervisor } from '../client/address'
import { dataFolderOf } from '../client/data-folder'
import { LineChannel } from '../platform/line-channel'
import { reach, refuseInAgentShell } from './supervisor'

/**
 * Carries frames between standard input and output, one to a line, and this machine's supervisor. It reads none of
 * them, and ends with either side. The supervisor and its sessions go on.
 */
export async function relay({ timeout, start }: { timeout: number; start: boolean }): Promise<void> {
  refuseInAgentShell()
  const channel = new LineChannel(process.stdin, process.stdout, timeout * 1000)
  const opening = open(channel, start)
  opening.catch(() => channel.close())
  // It is read from the first moment, so that a slow start does not look like a dead link.
  for await (const line of channel.lines()) (await opening)?.send(line)
  ;(await opening)?.terminate()
}

async function open(channel: LineChannel, starts: boolean): Promise<WebSocket | undefined> {
  const url = await (starts ? reach() : findSupervisor(dataFolderOf(process.env)))
  if (url === undefined) {
    channel.send(GREETINGS.stopped)
    channel.close()
    return undefined
  }
  const socket = new WebSocket(socketUrlOf(url), { maxPayload: 0 })
  socket.on('open', () => channel.send(GREETINGS.ready))
  socket.on('message', (frame: Buffer) => channel.send(frame.toString()))
  socket.on('close', () => channel.close()).on('error', () => channel.close())
  await once(socket, 'open')
  return socket
}
