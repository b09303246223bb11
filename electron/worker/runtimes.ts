import { acpRuntime } from '../runtimes/acp/runtime'
import type { NativeHost } from '../runtimes/native-host'
import { nativeRuntime } from '../runtimes/native/runtime'
import type { Runtime } from '../runtimes/runtime'

export { preflight } from '../runtimes/native/runtime'

/** Every runtime is registered here, and nowhere else. The first that answers to a session's name runs it. */
export const RUNTIMES: (() => Runtime<NativeHost>)[] = [nativeRuntime, acpRuntime]
