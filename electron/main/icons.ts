/// <reference types="electron-vite/node" />
import { readFileSync } from 'node:fs'
import { nativeImage, type NativeImage } from 'electron'
import badge from './icons/badge.png?asset'
import template from './icons/tray-template.png?asset'
import waiting from './icons/tray-waiting.png?asset'
import tray from './icons/tray.png?asset'

/** Each is 32 pixels square, for 16 points. `template` is the one that macOS colours to suit its menu bar. */
export const ICONS = { badge, template, tray, waiting }

export function loadIcon(file: string): NativeImage {
  const image = nativeImage.createFromBuffer(readFileSync(file), { scaleFactor: 2 })
  image.setTemplateImage(file === template)
  return image
}
