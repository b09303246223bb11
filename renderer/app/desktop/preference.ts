import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import { shell } from '../../data/shell'

interface NotificationPreference {
  isWanted: boolean
  /** The browser's leave. The window needs none, since its shell shows them. */
  permission: NotificationPermission
}

function currentPermission(): NotificationPermission {
  return shell ? 'granted' : Notification.permission
}

export const useNotificationPreference = create<NotificationPreference>()(
  persist((): NotificationPreference => ({ isWanted: true, permission: currentPermission() }), {
    name: 'notifications',
    partialize: ({ isWanted }) => ({ isWanted }),
  }),
)

/** Call it from a click: a browser asks its user only then. */
export async function wantNotifications(isWanted: boolean): Promise<void> {
  useNotificationPreference.setState({ isWanted })
  if (isWanted && !shell) await Notification.requestPermission()
  useNotificationPreference.setState({ permission: currentPermission() })
}
