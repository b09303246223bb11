import type { ReactNode } from 'react'
import { t } from '../../ui/language'
import { useNotificationPreference, wantNotifications } from './preference'
import './desktop.css'

export function NotificationSwitch(): ReactNode {
  const { isWanted, permission } = useNotificationPreference()
  return (
    <div className="notification-switch">
      <label>
        <input
          type="checkbox"
          checked={isWanted && permission === 'granted'}
          onChange={(event) => void wantNotifications(event.target.checked)}
        />
        {t('Notify me when something needs me or finishes out of sight')}
      </label>
      {permission === 'denied' && (
        <p className="caption">
          {t('This browser blocks notifications from Treeline. Allow them in its site settings.')}
        </p>
      )}
    </div>
  )
}
