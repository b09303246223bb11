// These run in the page. The rest of this project is Node's, so what they use of the DOM is declared here.

type Observer<Records> = new (listener: (records: Records) => void) => {
  observe: (...what: object[]) => void
  disconnect: () => void
}
declare const MutationObserver: Observer<unknown>
declare const PerformanceObserver: Observer<{ getEntries: () => { duration: number }[] }>
declare const document: { getElementById: (id: string) => { textContent: string } | null }
declare function requestAnimationFrame(callback: () => void): void

/** The time just after the first frame in which the element holds the text. */
export function paintedAt([id, text]: readonly [string, string]): Promise<number> {
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.getElementById(id)?.textContent.includes(text)) return
      observer.disconnect()
      requestAnimationFrame(() => {
        setTimeout(() => {
          resolve(Date.now())
        })
      })
    })
    observer.observe(document, { subtree: true, childList: true, characterData: true })
  })
}

/** A list that grows by the duration of each task that takes over 50 ms. */
export function collectLongTasks(): number[] {
  const durations: number[] = []
  new PerformanceObserver((list) => {
    durations.push(...list.getEntries().map(({ duration }) => duration))
  }).observe({ type: 'longtask' })
  return durations
}
