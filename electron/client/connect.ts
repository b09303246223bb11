import { WebSocket } from 'ws'
import { Client } from '#shared/client'

/** Node's own WebSocket loads all of fetch, which would add a quarter to the time of a CLI command. */
export function connect(url: string): Promise<Client> {
  return Client.connect(url, WebSocket as unknown as typeof globalThis.WebSocket)
}
