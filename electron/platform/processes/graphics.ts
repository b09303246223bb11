// A terminal's colours, reduced to six hues so that any of them can be read on a light or a dark page.
import type { Hue, OutputSpan } from '#shared/commands'

/** Colours are numbered as terminals do: 1 for red, 2 for green and 4 for blue, added up. */
export interface Graphics {
  foreground?: number
  background?: number
  bold?: boolean
  dim?: boolean
  underline?: boolean
  inverse?: boolean
}

export const PLAIN: Graphics = {}

const HUES: (Hue | undefined)[] = [undefined, 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan']
const GREY = 0

const SWITCHES: Partial<Record<number, Graphics>> = {
  1: { bold: true },
  2: { dim: true },
  4: { underline: true },
  7: { inverse: true },
  22: { bold: false, dim: false },
  24: { underline: false },
  27: { inverse: false },
  39: { foreground: undefined },
  49: { background: undefined },
}

/** The graphics after a "Select Graphic Rendition" sequence with these parameters. */
export function withGraphics(before: Graphics, parameters: string): Graphics {
  const codes = parameters.split(';').map((code) => parseInt(code) || 0)
  let graphics = before
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    const part = [3, 9].includes(Math.floor(code / 10)) ? 'foreground' : 'background'
    if (code === 0) graphics = PLAIN
    else if (SWITCHES[code]) graphics = { ...graphics, ...SWITCHES[code] }
    else if (code === 38 || code === 48) graphics = { ...graphics, [part]: takeColor(codes) }
    else if ((code >= 30 && code < 50) || code >= 90) graphics = { ...graphics, [part]: code % 10 }
  }
  return graphics
}

export function styleOf(graphics: Graphics): Omit<OutputSpan, 'text'> {
  const { foreground, background, bold, dim, underline, inverse } = graphics
  const color = HUES[background ?? foreground ?? GREY]
  const isFilled = background !== undefined || inverse === true
  return {
    ...(color && { color }),
    ...(isFilled && { filled: true }),
    ...(bold && { bold }),
    ...((dim === true || (foreground === GREY && !isFilled)) && { dim: true }),
    ...(underline && { underline }),
  }
}

/** Takes a colour of the 256, or one of red, green and blue, off the front of `codes`. */
function takeColor(codes: number[]): number {
  if (codes.shift() === 2) return nearest(codes.splice(0, 3))
  const index = codes.shift() ?? GREY
  if (index < 16) return index % 8
  return index >= 232 ? GREY : nearest([36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6))
}

function nearest(channels: number[]): number {
  const middle = (Math.min(...channels) + Math.max(...channels)) / 2
  return channels.reduce((sum, value, index) => sum + (value > middle ? 2 ** index : 0), 0)
}
