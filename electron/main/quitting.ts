import { app, dialog, type BrowserWindow, type MessageBoxOptions } from 'electron'
import { t } from './language'

const CHOICES = ['quit', 'stop', 'cancel'] as const
type Choice = (typeof CHOICES)[number]

/** Only Quit in Treeline's own menus asks. A signal or a system shutdown goes straight to `app.quit`. */
export class Quitting {
  readonly #window: BrowserWindow
  readonly #begun = new AbortController()
  #isAsking = false
  #awaitsStop = false

  constructor(window: BrowserWindow) {
    this.#window = window
    app.on('before-quit', () => this.#begun.abort())
  }

  get hasBegun(): boolean {
    return this.#begun.signal.aborted
  }

  /** Quits, unless the user cancels, or wants the sessions stopped and so waits for `finish`. */
  async ask(running: number): Promise<Choice> {
    if (this.#isAsking) return 'cancel'
    this.#isAsking = true
    const choice = running > 0 ? await this.#choose(running) : 'quit'
    this.#isAsking = false
    this.#awaitsStop = choice === 'stop'
    if (choice === 'quit') app.quit()
    return choice
  }

  async finish(failure: string | null): Promise<void> {
    if (!this.#awaitsStop) return
    this.#awaitsStop = false
    if (failure === null) app.quit()
    else
      await this.#show({ type: 'error', message: t('Some sessions could not be stopped'), detail: failure })
  }

  async #choose(count: number): Promise<Choice> {
    const response = await this.#show({
      type: 'question',
      message: t('{{count}} sessions will go on after you quit', {
        count,
        one: '1 session will go on after you quit',
      }),
      detail: t('Agents keep working and spending. Nothing notifies you until you open Treeline again.'),
      buttons: [t('Quit'), t('Stop Sessions and Quit'), t('Cancel')],
      defaultId: CHOICES.indexOf('quit'),
      cancelId: CHOICES.indexOf('cancel'),
      noLink: true,
    })
    return CHOICES[response] ?? 'cancel'
  }

  async #show(options: MessageBoxOptions): Promise<number> {
    // On macOS a dialog without a visible window would block the process, and with it a shutdown.
    this.#window.show()
    const { signal } = this.#begun
    return (await dialog.showMessageBox(this.#window, { title: 'Treeline', signal, ...options })).response
  }
}
