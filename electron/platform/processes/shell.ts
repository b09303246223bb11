import type { Readable } from 'node:stream'

/** Linux's limit on one argument. */
const MAX_COMMAND_BYTES = 128 * 1024 - 1

const NO_EDITOR =
  'echo "[There is no editor here, so git goes on with its text unchanged. To change it, pass -m, or set GIT_EDITOR or GIT_SEQUENCE_EDITOR in the command.]" >&2; :'

/** Nobody is there to close an editor or a pager, or to type a password. A command may still set its own. */
const UNATTENDED = `export GIT_EDITOR='${NO_EDITOR}' EDITOR=false VISUAL=false PAGER=cat GIT_PAGER=cat MANPAGER=cat
export GIT_SEQUENCE_EDITOR="$GIT_EDITOR" GIT_TERMINAL_PROMPT=0 GCM_INTERACTIVE=never
[ "$SSH_ASKPASS_REQUIRE" = force ] || { unset SSH_ASKPASS; export SSH_ASKPASS_REQUIRE=never; }
unset GPG_TTY`

/** Without a terminal, Python holds back what it prints, such as a server's address. */
const UNBUFFERED = 'export PYTHONUNBUFFERED="${PYTHONUNBUFFERED-1}"'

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
${UNBUFFERED}
${NO_VIM}
trap '' TERM; exec > >(command -p cat <&0 &) 2>&1; trap - TERM; wait $! 2>/dev/null`

/**
 * Runs the command and reports its last folder, on the first stderr, which the command itself does not get.
 * It is one line, so that errors give the command's own line numbers. `pwd -W` is for Git's bash on Windows.
 */
const REPORT_FOLDER = String.raw`_command=$1; shift; eval "$_command" 87>&-; { _code=$?; set +eux; { builtin printf '\0folder '; builtin pwd -W || builtin pwd -P || builtin echo "$PWD"; builtin printf '\0'; } >&87; } 2>/dev/null; exit $_code`

/**
 * A sandbox ends with its first program, so this one stays while anything that the command started runs. In the
 * sandbox's own process namespace, that is every process with a later id than the command's shell.
 */
const STAY = String.raw`_first=$("$BASH" -c 'echo $$')
_left() {
  for _each in /proc/[0-9]*; do
    (( ${'$'}{_each#/proc/} > $1 )) && read -r _stat 2>/dev/null <$_each/stat && [[ $_stat == *"$2) "[!Z]* ]] && return
  done
}
# It sits out a TERM, so that the command has time to clear up.
trap : TERM
"$BASH" -c "$2" bash "$1"; _code=$?
if _left $_first '' && command -p sleep 0.1 && _left $_first ''; then
  printf '\0left %s\0' $_code >&87
  while _left $_first ''; do command -p sleep 1; done
fi
# The sandbox would take the prelude's cat along, before it has delivered everything.
exec >&- 2>&-
for _ in {1..200}; do _left $$ '(cat' || break; command -p sleep 0.005; done
exit $_code`

/** The arguments with which bash runs `command`, with all its output on stdout. */
export function bashArguments(command: string): string[] {
  return ['-c', `${PRELUDE}; exec "$BASH" -c "$1" bash`, 'bash', checked(command)]
}

/** As `bashArguments`, for a shell whose stderr goes to `readReports`. */
export function reportingArguments(
  command: string,
  { staysForLeftovers }: { staysForLeftovers: boolean },
): string[] {
  const run = staysForLeftovers ? STAY : 'exec "$BASH" -c "$2" bash "$1"'
  return ['-c', `exec 87>&2\n${PRELUDE}\n${run}`, 'bash', checked(command), REPORT_FOLDER]
}

interface ReportListener {
  /** What is no report, such as the reason why a shell or a sandbox could not start. */
  onText: (text: string) => void
  onFolder: (folder: string) => void
  /** The command has exited, and the shell stays for what it left running. */
  onLeft: (exitCode: number) => void
}

export function readReports(stderr: Readable, { onText, onFolder, onLeft }: ReportListener): void {
  let unfinished = ''
  stderr.setEncoding('utf8').on('data', (chunk: string) => {
    // Each report lies between two NULs, so the parts are text and report by turns.
    const parts = (unfinished + chunk).split('\0')
    unfinished = parts.length % 2 === 0 ? `\0${parts.pop()?.slice(0, MAX_COMMAND_BYTES) ?? ''}` : ''
    for (const [index, part] of parts.entries()) {
      const value = part.slice(part.indexOf(' ') + 1)
      if (part === '') continue
      if (index % 2 === 0) onText(part)
      else if (part.startsWith('folder ')) onFolder(value.replace(/\n$/, ''))
      else if (part.startsWith('left ')) onLeft(Number(value))
    }
  })
}

function checked(command: string): string {
  if (command.includes('\0')) throw new Error('The command holds a NUL character.')
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) {
    throw new Error('The command is over the limit of 128 KB. Put it in a file with Write, and run that.')
  }
  return command
}
