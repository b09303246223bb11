import { create } from 'zustand'
import { seek, useNavigation } from '../../../data/navigation'

interface Finding {
  query: string
  /** How often the bar was asked for since it was closed. Each time, its field takes the focus. */
  calls: number
}

export const useFind = create<Finding>(() => ({ query: '', calls: 0 }))

export function openFind(): void {
  useFind.setState(({ calls }) => ({ calls: calls + 1 }))
}

export function setFindQuery(query: string): void {
  useFind.setState({ query })
}

export function hideFind(): void {
  useFind.setState({ calls: 0 })
}

export function unmark(): void {
  const { sought } = useNavigation.getState()
  seek(sought && { ...sought, isDone: true })
}
