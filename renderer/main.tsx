import './zod-without-eval'
import './styles.css'
import { CSPProvider } from '@base-ui/react/csp-provider'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { App } from './app/App'
import { followTheme } from './ui/appearance'
import { followDeletedDrafts } from './app/deleted-drafts'
import { followArchiveRevision } from './features/archive/store'
import { followClaudeCode } from './features/archive/import/store'
import { supervisor } from './data/supervisor'
import { followDesktop } from './app/desktop'
import { keepUnsentWords } from './features/inbox/cards/unsent-words'
import { language } from './ui/language'
import { followOverview, useOverview } from './data/overview/store'
import { followReviews } from './data/reviews'
import { followAbsence } from './features/sessions/absence'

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
