/** Whatever draws nothing, reorders text or passes for a space, other than space, tab and newline. */
const HIDDEN = /((?![ \t\n])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}])/u

interface Piece {
  text: string
  /** The text is a hidden character's code, such as `U+202E`. */
  isHidden: boolean
}

export function revealHidden(text: string): Piece[] {
  return text
    .split(HIDDEN)
    .map((part, index) =>
      index % 2 === 0 ? { text: part, isHidden: false } : { text: codeOf(part), isHidden: true },
    )
    .filter((piece) => piece.text !== '')
}

function codeOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`
}
