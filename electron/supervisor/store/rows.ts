/** A record as SQLite holds it: the fields in `Json` are JSON text. */
export type Row<T, Json extends keyof T> = Omit<T, Json> & Record<Json, string>

export interface Codec<T, Json extends keyof T> {
  encode: (record: Partial<T>) => Record<string, unknown>
  decode: (row: Row<T, Json>) => T
}

/** Converts between records and rows, given the fields that are stored as JSON. */
export function codec<T, Json extends keyof T & string>(fields: readonly Json[]): Codec<T, Json> {
  const convert = (source: object, each: (value: unknown) => unknown): Record<string, unknown> => {
    const converted: Record<string, unknown> = { ...source }
    for (const field of fields) if (field in converted) converted[field] = each(converted[field])
    return converted
  }
  return {
    encode: (record) => convert(record, JSON.stringify),
    decode: (row) => convert(row, (text) => JSON.parse(String(text))) as T,
  }
}
