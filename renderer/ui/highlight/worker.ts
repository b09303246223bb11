import { tokenize } from './tokenize'

export interface Job {
  code: string
  language: string
}

addEventListener('message', ({ data, ports }: MessageEvent<Job>) =>
  ports[0]?.postMessage(tokenize(data.code, data.language)),
)
