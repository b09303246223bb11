/** Hangul's 27 final consonants, in Unicode's order, as the keys that type them. */
const FINALS =
  'ㄱ ㄲ ㄱㅅ ㄴ ㄴㅈ ㄴㅎ ㄷ ㄹ ㄹㄱ ㄹㅁ ㄹㅂ ㄹㅅ ㄹㅌ ㄹㅍ ㄹㅎ ㅁ ㅂ ㅂㅅ ㅅ ㅆ ㅇ ㅈ ㅊ ㅋ ㅌ ㅍ ㅎ'
    .normalize('NFKD')
    .split(' ')
const FIRST_FINAL = 0x11a8
const FINAL = /[\u11a8-\u11c2]/g
const VOWEL_OR_FINAL = /[\u1161-\u11c2]/g
const ONLY_CONSONANTS = /^[\u1100-\u1112]{2,}$/

/**
 * Text as its letters, without case or accents. An input method shows 록 on the way to 로그, so a syllable is
 * taken apart, and a consonant is the same at its end as at its start.
 */
function lettersOf(text: string): string {
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, '')
    .replace(FINAL, (final) => FINALS[final.charCodeAt(0) - FIRST_FINAL] ?? final)
}

interface Letters {
  name: string
  all: string
  /** The first consonant of each syllable, which is how Korean is often abbreviated. */
  initials: string
}

/** The text that an entry is matched against. It is computed lazily, so the palette opens fast. */
export type Terms = () => Letters

export function termsOf(name: string, ...context: string[]): Terms {
  let letters: Letters | undefined
  return () => {
    if (letters) return letters
    const all = [name, ...context].join('\n').normalize('NFKD')
    return (letters = {
      name: lettersOf(name),
      all: lettersOf(all),
      initials: all.replace(VOWEL_OR_FINAL, ''),
    })
  }
}

/** Scores terms against what was typed: 0 unless they hold every word, and more the better the name fits. */
export function scorer(typed: string): (terms: Terms) => number {
  const query = lettersOf(typed).trim()
  const words = query.split(/\s+/)
  return (terms) => {
    const { name, all, initials } = terms()
    const holds = (word: string): boolean =>
      all.includes(word) || (ONLY_CONSONANTS.test(word) && initials.includes(word))
    if (!words.every(holds)) return 0
    if (name.startsWith(query)) return name === query ? 4 : 3
    return words.every((word) => name.includes(word)) ? 2 : 1
  }
}
