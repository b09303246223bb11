import { useEffect, useState } from 'react'
import { TreelineError } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import { isDisconnection } from '../connection'
import { supervisor } from '../supervisor'
import { withoutVisitor, withVisitor } from './overview'
import { useOverview } from './store'
import { sayError } from '../../ui/language'

/**
 * Keeps a session in the overview even while it is archived, so that whatever shows a live session shows it
 * too. Returns why it cannot be loaded, if so.
 */
export function useVisit(id: SessionId, onDeleted: () => void): string | undefined {
  const [fault, setFault] = useState<string>()

  useEffect(() => {
    useOverview.setState({ visitedId: id })
    const stop = supervisor.whileConnected((client) => {
      const load = async (): Promise<void> => {
        try {
          const [agents, session] = await Promise.all([
            client.call('sessions.tree', { id }),
            client.call('sessions.get', { id }),
          ])
          useOverview.setState((overview) => withVisitor(overview, session, agents))
        } catch (error) {
          if (useOverview.getState().visitedId !== id || isDisconnection(error)) return
          if (error instanceof TreelineError && error.code === 'not-found') onDeleted()
          else setFault(sayError(error))
        }
      }
      void load()
      return client.on('change', ({ archived, deleted }) => {
        if (deleted?.includes(id)) onDeleted()
        else if (archived?.includes(id)) void load()
      })
    })
    return () => {
      stop()
      useOverview.setState(withoutVisitor)
    }
  }, [id, onDeleted])

  return fault
}
