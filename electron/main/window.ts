import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { app, BrowserWindow, nativeTheme, screen } from 'electron'
import { z } from 'zod'
import { unlessThrown } from '#shared/errors'
import { keptOnScreen } from './bounds'

const placementSchema = z.object({
  bounds: z.object({ x: z.int(), y: z.int(), width: z.int().positive(), height: z.int().positive() }),
  maximized: z.boolean(),
})
type Placement = z.infer<typeof placementSchema>

const FIRST_SIZE = { width: 1440, height: 900 }

/** The window, where the user last left it. */
export function createWindow(): BrowserWindow {
  const file = join(app.getPath('userData'), 'placement.json')
  const saved = unlessThrown(() => placementSchema.parse(JSON.parse(readFileSync(file, 'utf8'))))
  const { bounds, maximized } = saved ?? firstPlacement()
  const screens = screen.getAllDisplays().map(({ workArea }) => workArea)
  const window = new BrowserWindow({
    ...keptOnScreen(bounds, [screen.getPrimaryDisplay().workArea, ...screens]),
    minWidth: 720,
    minHeight: 480,
    title: 'Treeline',
    // The page's own, so that nothing flashes while it loads.
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#0f1211' : '#ffffff',
    webPreferences: {
      preload: join(__dirname, '../preload/index.cjs'),
      sandbox: true,
      contextIsolation: true,
      // It would download dictionaries, and underline every identifier in a prompt.
      spellcheck: false,
    },
  })
  if (maximized) window.maximize()
  window.on('close', () =>
    savePlacement(file, { bounds: window.getNormalBounds(), maximized: window.isMaximized() }),
  )
  return window
}

function firstPlacement(): Placement {
  const area = screen.getPrimaryDisplay().workArea
  const x = area.x + Math.round((area.width - FIRST_SIZE.width) / 2)
  const y = area.y + Math.round((area.height - FIRST_SIZE.height) / 2)
  return { bounds: { x, y, ...FIRST_SIZE }, maximized: false }
}

function savePlacement(file: string, placement: Placement): void {
  try {
    writeFileSync(file, JSON.stringify(placement))
  } catch (error) {
    // An error here would put a dialog in the way of quitting.
    console.error(error)
  }
}
