import { findProgram } from './find-program.mjs'

/** @returns {string | undefined} The browser that the end-to-end tests drive. */
export function findChromium() {
  return process.env.CHROMIUM_PATH || findProgram('chromium', 'chromium-browser', 'google-chrome')
}
