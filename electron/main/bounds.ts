import type { Rectangle } from 'electron'

/** `bounds`, moved and shrunk to lie within the screen that shows most of them, or else within the first. */
export function keptOnScreen(bounds: Rectangle, screens: [Rectangle, ...Rectangle[]]): Rectangle {
  const screen = screens.reduce((best, next) => (overlap(bounds, next) > overlap(bounds, best) ? next : best))
  const width = Math.min(bounds.width, screen.width)
  const height = Math.min(bounds.height, screen.height)
  return {
    x: clamp(bounds.x, screen.x, screen.x + screen.width - width),
    y: clamp(bounds.y, screen.y, screen.y + screen.height - height),
    width,
    height,
  }
}

function overlap(a: Rectangle, b: Rectangle): number {
  const width = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x)
  const height = Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y)
  return Math.max(width, 0) * Math.max(height, 0)
}

function clamp(value: number, min: number, max: number): number {
  return Math.min(Math.max(value, min), max)
}
