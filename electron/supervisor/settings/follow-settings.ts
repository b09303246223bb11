import type { Parts } from '../parts'

/** Most settings are read where they are used. This carries a change to what would otherwise not look again. */
export function followSettings({ settings, credentials, budgets, feed }: Parts): void {
  credentials.storedBaseUrl = settings.current.baseUrl
  // The defaults stand in for a faulty file, and must free no session that the user's own limits hold.
  if (settings.inspect().fault === null) budgets.applySettings()
  settings.on('change', () => {
    credentials.storedBaseUrl = settings.current.baseUrl
    budgets.applySettings()
    feed.appChanged()
  })
}
