/**
 * Calls `main` if this Node will do, and otherwise runs the same command line under one that will.
 * @param {() => Promise<void>} main
 * @returns {Promise<void>}
 */
export async function launch(main) {
  try {
    if (isSuitable(process.versions.node)) await main()
    else await (await import('./newer-node.mjs')).relaunch()
  } catch (error) {
    const { say, SetupError } = await import('./run.mjs')
    if (!(error instanceof SetupError)) throw error
    say(error.message)
    if (process.argv.includes('--json')) {
      console.log(JSON.stringify({ error: { code: 'internal', message: error.message } }))
    }
    process.exitCode = 1
  }
}

/**
 * undici, which carries every request, needs 22.19.
 * @param {string} version
 * @returns {boolean}
 */
function isSuitable(version) {
  const [major = 0, minor = 0] = version.split('.').map(Number)
  return major > 22 || (major === 22 && minor >= 19)
}
