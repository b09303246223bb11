export const INSIGHT_QUERIES = {}

export interface InsightResults {}
