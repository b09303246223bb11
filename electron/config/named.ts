/** Divides things in order of priority into the first of each name, and the rest. */
export function firstOfEachName<Named extends { name: string }>(
  all: Named[],
): { kept: Named[]; hidden: Named[] } {
  const first = new Map(all.toReversed().map((item) => [item.name, item]))
  return {
    kept: all.filter((item) => first.get(item.name) === item),
    hidden: all.filter((item) => first.get(item.name) !== item),
  }
}
