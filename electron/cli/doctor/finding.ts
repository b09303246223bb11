/** The outcome of one check. Only a `problem` keeps Treeline from working. */
export interface Finding {
  check: string
  status: 'ok' | 'warning' | 'problem'
  detail: string
  remedy: string | null
}

export function ok(check: string, detail: string): Finding {
  return { check, status: 'ok', detail, remedy: null }
}

export function warning(check: string, detail: string, remedy: string): Finding {
  return { check, status: 'warning', detail, remedy }
}

export function problem(check: string, detail: string, remedy: string): Finding {
  return { check, status: 'problem', detail, remedy }
}
