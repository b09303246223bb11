import { runChaos } from '#testing/chaos/chaos'

// npm run bench:chaos [-- KILLS SEED]

const [kills = 200, seed = 1] = process.argv.slice(4).map(Number)
if (![kills, seed].every((value) => Number.isInteger(value) && value > 0))
  throw new Error('The number of kills and the seed must be whole numbers above zero.')

const startedAt = performance.now()
const counts = await runChaos({
  kills,
  seed,
  onKill: (count) => {
    if (count % 10 === 0) console.error(`${count} of ${kills} kills`)
  },
})
console.table(counts)
console.log(
  `Every invariant held, with seed ${seed}, in ${Math.round((performance.now() - startedAt) / 1000)} s.`,
)
