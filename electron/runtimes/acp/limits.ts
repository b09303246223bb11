/** How long an outside agent may take, and how much it may send. */
export const LIMITS = {
  /** After two silent ticks it is asked for a sign of life, and after four it has hung. */
  tickMs: 30_000,
  /** How long a turn may go without news, while no call or subagent explains that. */
  stalledTurnMs: 20 * 60_000,
  /** To start, to open a session or to change a setting. */
  answerMs: 90_000,
  cancelMs: 5000,
  exitMs: 2000,
  /** The silence after which an agent that does not report its state is taken to have finished. */
  quietMs: 2000,
  /** How long an idle process waits for another message from the window. */
  idleMs: 30_000,

  messageChars: 32_000_000,
  charsPerTick: 100_000_000,
  replyChars: 2_000_000,
  /** What all of one agent's open calls may hold. */
  openCallChars: 64_000_000,
  openCalls: 500,
  subagents: 1000,
}
