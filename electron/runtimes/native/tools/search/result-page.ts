import { PAGE_CHARS } from '../text-limits'

/** Collects one page out of a stream of results. */
export class ResultPage {
  readonly lines: string[] = []
  /** The offset of the next page, once a result has not fitted on this one. */
  nextOffset: number | undefined
  /** How many results have been offered, those before the page included. */
  offered = 0
  readonly #offset: number
  readonly #limit: number
  #room = PAGE_CHARS

  constructor(offset: number, limit: number) {
    this.#offset = offset
    this.#limit = limit
  }

  /** False once the page is full. `divider` goes before the result, unless that is the page's first. */
  add(result: string, divider = ''): boolean {
    if (this.offered++ < this.#offset) return true
    const line = this.lines.length === 0 ? result : divider + result
    this.#room -= line.length + 1
    if (this.lines.length === this.#limit || this.#room < 0) {
      this.nextOffset = this.#offset + this.lines.length
      return false
    }
    this.lines.push(line)
    return true
  }
}
