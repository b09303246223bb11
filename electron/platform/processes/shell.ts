/** Linux's limit on one argument. */
const MAX_COMMAND_BYTES = 128 * 1024 - 1

const NO_EDITOR =
  'echo "[There is no editor here, so git goes on with its text unchanged. To change it, pass -m, or set GIT_EDITOR or GIT_SEQUENCE_EDITOR in the command.]" >&2; :'

/** Nobody is there to close an editor or a pager, or to type a password. A command may still set its own. */
const UNATTENDED = `export GIT_EDITOR='${NO_EDITOR}' EDITOR=false VISUAL=false PAGER=cat GIT_PAGER=cat MANPAGER=cat
export GIT_SEQUENCE_EDITOR="$GIT_EDITOR" GIT_TERMINAL_PROMPT=0 GCM_INTERACTIVE=never
[ "$SSH_ASKPASS_REQUIRE" = force ] || { unset SSH_ASKPASS; export SSH_ASKPASS_REQUIRE=never; }
unset GPG_TTY`

/**
 * Other editors give up without a terminal, but Vim then waits for keys on stderr. With a file there it gives
 * up too, and a script that ends in `-c wq` still runs.
 */
const NO_VIM = `for _vim in vi vim view vimdiff ex; do
  type -P $_vim >/dev/null && eval "$_vim"'() {
    local errors=$(mktemp) code=0
    command "$FUNCNAME" "$@" 2>"$errors" || code=$?
    cat "$errors" >&2; rm -f "$errors"
    [ $code = 0 ] || echo "[Nobody can type into $FUNCNAME here. Use Read and Edit.]" >&2
    return $code
  }' && export -f $_vim
done`

/**
 * Joins the two output streams in order, through a real pipe: Node's are sockets, on which
 * `> /dev/stderr` fails. `cat` sits out the TERM that clears the group, so that it delivers everything.
 * It is orphaned, or a program that waits for all its children would wait for it.
 */
const PRELUDE = `${UNATTENDED}
${NO_VIM}
trap '' TERM; exec > >(command -p cat <&0 &) 2>&1; trap - TERM; wait $! 2>/dev/null; exec "$BASH" -c "$1" bash`

/** The arguments with which bash runs `command`, with all its output on stdout. */
export function bashArguments(command: string): string[] {
  if (command.includes('\0')) throw new Error('The command holds a NUL character.')
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
    throw new Error('The command is over the limit of 128 KB. Put it in a file with Write, and run that.')
  }
  return ['-c', PRELUDE, 'bash', command]
}

/** A note for a command that put something in the background with `&`, if that was still running at its exit. */
export function leftoverNote(command: string, running: readonly string[]): string | undefined {
  if (!/(?<![&<>|])&(?![&>])/.test(command) || running.every((name) => name === 'cat')) return undefined
  return '[What it left running was ended with it. To keep a command running, use run_in_background, without &.]'
}
