import { findProgram } from './find-program.mjs'

/** The headless shell comes first, as it opens a page at far less cost than a whole browser does. */
const BROWSERS = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome']

/** @returns {string | undefined} The browser that the end-to-end tests drive. */
export function findChromium() {
  return process.env.CHROMIUM_PATH || findProgram(...BROWSERS)
}
