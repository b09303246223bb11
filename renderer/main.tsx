import './zod-without-eval'
import '@fontsource-variable/inter/index.css'
import '@fontsource-variable/jetbrains-mono/index.css'
import './ui/base.css'
import { CSPProvider } from '@base-ui/react/csp-provider'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { App } from './app/App'
import { followTheme } from './app/appearance'
import { followDeletedDrafts } from './archive/deleted-drafts'
import { followArchiveRevision } from './archive/revision'
import { followClaudeCode } from './claude-code/store'
import { supervisor } from './connection/supervisor'
import { followDesktop } from './desktop/desktop'
import { keepUnsentWords } from './items/unsent-words'
import { language } from './language'
import { followOverview, useOverview } from './overview/store'
import { followReviews } from './review/store'
import { followAbsence } from './unread/absence'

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
