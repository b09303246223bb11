import { connect } from 'node:net'
import { createInterface } from 'node:readline'

// The process of the scripted agent. It passes its input to the test, and does what the test says.

const test = connect({ port: Number(process.argv[2]), host: '127.0.0.1', noDelay: true, allowHalfOpen: true })
const { pid, env } = process
test.write(`${JSON.stringify({ pid, env, cwd: process.cwd(), args: process.argv.slice(3) })}\n`)
process.stdin.pipe(test)
test.on('error', () => process.exit(1))

for await (const line of createInterface({ input: test })) {
  const { stdout, stderr, exit, linger } = JSON.parse(line)
  if (stdout) await new Promise((resolve) => process.stdout.write(stdout, resolve))
  if (stderr) await new Promise((resolve) => process.stderr.write(stderr, resolve))
  if (exit !== undefined) process.exit(exit)
  if (linger) process.on('SIGTERM', () => undefined)
}
process.exit(0)
