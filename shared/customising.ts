export const CUSTOMISING_QUERIES = {}

export const CUSTOMISING_COMMANDS = {}

export interface CustomisingResults {}
