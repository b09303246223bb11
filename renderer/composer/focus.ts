export const COMPOSER_ID = 'composer'

export function focusComposer(): void {
  // In a narrow window the composer is hidden until the next frame.
  requestAnimationFrame(() => document.getElementById(COMPOSER_ID)?.focus())
}
