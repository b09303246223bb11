import type { RequestWish, Ticket } from '../../engine/host'
import type { Run } from '../agents/runs'
import { Requests } from '../requests'
import type { Handover } from './handover'

/** Requests that wait for an upgrade. One on the side goes through, since a running call may depend on it. */
export class HeldRequests extends Requests {
  readonly #handover: Handover

  constructor(deps: ConstructorParameters<typeof Requests>[0], handover: Handover) {
    super(deps)
    this.#handover = handover
  }

  override begin(run: Run, wish: RequestWish): Promise<Ticket> {
    const hold = wish.side ? undefined : this.#handover.holdOnRequest(run)
    return hold ? hold.then(() => super.begin(run, wish)) : super.begin(run, wish)
  }
}
