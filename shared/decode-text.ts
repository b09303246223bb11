import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'

/** The one way that bytes become text: by their byte-order mark, or else as UTF-8. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes)
}

/** Whether decoding put U+FFFD in the place of bytes that are not UTF-8, rather than found it written there. */
export function lostCharacters(text: string, bytes: Uint8Array): boolean {
  if (!text.includes('\uFFFD')) return false
  try {
    new TextDecoder('utf-8', { fatal: true }).decode(bytes)
    return false
  } catch {
    return true
  }
}
