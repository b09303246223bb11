export type Tone = 'neutral' | 'success' | 'info' | 'warning' | 'danger'
