import { startTransition, useEffect, useState } from 'react'
import type { Token } from './tokenize'
import type { Job } from './worker'

/** More would make too many elements to lay out within a frame or two. */
const MAX_CHARS = 50_000

/** Some grammars take quadratic time on odd input, so none runs on the page's thread. */
let worker: Worker | undefined

/** The tokens of each line. Undefined until they are ready, and for code that stays plain. */
export function useHighlight(code: string, language: string | undefined): Token[][] | undefined {
  const [done, setDone] = useState<Job & { lines: Token[][] }>()

  useEffect(() => {
    if (!language || code === '' || code.length > MAX_CHARS) return
    worker ??= new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' })
    const job: Job = { code, language }
    const { port1, port2 } = new MessageChannel()
    port1.onmessage = ({ data: lines }: MessageEvent<Token[][] | null>) => {
      port1.close()
      startTransition(() => {
        if (lines) setDone({ ...job, lines })
      })
    }
    worker.postMessage(job, [port2])
    return () => port1.close()
  }, [code, language])

  return done?.code === code && done.language === language ? done.lines : undefined
}

/** A file's extension, or the whole of a name such as Makefile, is an alias of its language. */
export function languageOf(path: string): string | undefined {
  return path.split(/[./\\]/).at(-1)
}
