import { expect, test } from 'vitest'
import { typedNumber } from './typed-number'

test('a number is read as it was meant, or not at all', () => {
  expect([' 20 ', '$1,500.25', '.5', '２０', '0'].map(typedNumber)).toEqual([20, 1500.25, 0.5, 20, 0])
  for (const typed of ['', '1,5', '0,125', '-1', '0x10', 'ten']) expect(typedNumber(typed)).toBeNaN()
})
