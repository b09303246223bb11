import { chai } from 'vitest'

// Nothing is found in nothing. So `.not.toContain` and its like fail on an empty value, which shows only that
// the test looked in the wrong place. A test that expects an empty value says so with `toEqual`.

const SEARCHES = ['toContain', 'toContainEqual', 'toMatch']
/** With the JSON of nothing, since tests search what they have stringified. */
const EMPTY_TEXTS = ['', '[]', '{}']

function isEmpty(value: any): boolean {
  return typeof value === 'string' ? EMPTY_TEXTS.includes(value) : !(value?.length ?? value?.size)
}

for (const name of SEARCHES) {
  chai.Assertion.overwriteMethod(
    name,
    (search) =>
      function (this: Chai.AssertionStatic, ...args: unknown[]) {
        if (chai.util.flag(this, 'negate') && isEmpty(this._obj))
          throw new Error(`.not.${name} cannot fail on an empty value.`)
        return search.apply(this, args)
      },
  )
}
