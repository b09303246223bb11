import type { ReactNode } from 'react'
import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import { Checkbox } from './Field'
import { t } from './language'
import { shell } from './shell'

interface NotificationPreference {
  isWanted: boolean
  /** Always granted in Electron, where the main process shows the notifications. */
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

/** Call it from a click, since browsers ask for permission only during a user gesture. */
async function wantNotifications(isWanted: boolean): Promise<void> {
  useNotificationPreference.setState({ isWanted })
  if (isWanted && !shell) await Notification.requestPermission()
  useNotificationPreference.setState({ permission: currentPermission() })
}

export function NotificationSwitch(): ReactNode {
  const { isWanted, permission } = useNotificationPreference()
  return (
    <div className="notification-switch stack">
      <Checkbox
        checked={isWanted && permission === 'granted'}
        onChange={(checked) => void wantNotifications(checked)}
      >
        {t('Notify me when something needs me or finishes out of sight')}
      </Checkbox>
      {permission === 'denied' && (
        <p className="caption">
          {t('This browser blocks notifications from Treeline. Allow them in its site settings.')}
        </p>
      )}
    </div>
  )
}
