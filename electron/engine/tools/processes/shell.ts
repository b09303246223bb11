/** Linux's limit on one argument. */
const MAX_COMMAND_BYTES = 128 * 1024 - 1

/**
 * Joins the two output streams in order, through a real pipe: Node's are sockets, on which
 * `> /dev/stderr` fails. `cat` sits out the TERM that clears the group, so that it delivers everything.
 */
const PRELUDE = `trap '' TERM; exec > >(command -p cat) 2>&1; trap - TERM; exec "$BASH" -c "$1" bash`

/** The arguments with which bash runs `command`, with all its output on stdout. */
export function bashArguments(command: string): string[] {
  if (command.includes('\0')) throw new Error('The command holds a NUL character.')
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
    throw new Error('The command is over the limit of 128 KB. Put it in a file with Write, and run that.')
  }
  return ['-c', PRELUDE, 'bash', command]
}
