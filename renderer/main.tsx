import './zod-without-eval'
import '@fontsource-variable/inter/index.css'
import '@fontsource-variable/jetbrains-mono/index.css'
import './ui/base.css'
import { CSPProvider } from '@base-ui/react/csp-provider'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { App } from './app/App'
import { followTheme } from './app/appearance'
import { followDeletedDrafts } from './features/archive/deleted-drafts'
import { followArchiveRevision } from './features/archive/revision'
import { followClaudeCode } from './features/archive/import/store'
import { supervisor } from './data/supervisor'
import { followDesktop } from './app/desktop/desktop'
import { keepUnsentWords } from './features/inbox/cards/unsent-words'
import { language } from './ui/language'
import { followOverview, useOverview } from './data/overview/store'
import { followReviews } from './features/review/store'
import { followAbsence } from './features/sessions/unread/absence'

document.documentElement.lang = language
followTheme()
followOverview()
keepUnsentWords()
followArchiveRevision()
followDeletedDrafts()
followClaudeCode()
followReviews()
followAbsence()
followDesktop()
// A demo cannot be brought back, and the supervisor that the shell would start is the user's own.
void supervisor.keepOpen({ canRevive: () => !useOverview.getState().app.demo })

const root = document.getElementById('root')
if (root) {
  createRoot(root).render(
    <StrictMode>
      <CSPProvider disableStyleElements>
        <App />
      </CSPProvider>
    </StrictMode>,
  )
}
