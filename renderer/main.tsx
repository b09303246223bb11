import './zod-without-eval'
import './styles.css'
import { CSPProvider } from '@base-ui/react/csp-provider'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { App } from './app/App'
import { followTheme } from './ui/appearance'
import { followDeletedDrafts } from './app/deleted-drafts'
import { followArchiveRevision } from './features/archive/store'
import { followImport } from './features/archive/import/store'
import { supervisor } from './data/supervisor'
import { followDesktop } from './app/desktop'
import { keepUnsentWords } from './features/inbox/cards/QuestionCard'
import { language } from './ui/language'
import { followOverview, useOverview } from './data/overview/store'
import { followPulls } from './data/pulls'
import { followReviews } from './data/reviews'
import { followAbsence } from './features/sessions/absence'

document.documentElement.lang = language
followTheme()
followOverview()
keepUnsentWords()
followArchiveRevision()
followDeletedDrafts()
followImport()
followReviews()
followPulls()
followAbsence()
followDesktop()
// A demo is never restarted, since the shell would start the user's real supervisor in its place.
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
