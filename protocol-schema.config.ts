// Makes a JSON Schema of the protocol's types, against which the answers of another machine are checked.
import ts from 'typescript'

type Schema = Record<string, unknown>

/** Any number may be shown as a time, and a Date takes no more. */
const LARGEST = 8.64e15
const { TypeFlags: Flags } = ts

export function protocolSchema(): Schema {
  const files = ['shared/methods.ts', 'shared/protocol.ts']
  const program = ts.createProgram(files, {
    strict: true,
    types: [],
    lib: ['lib.es2024.d.ts'],
    module: ts.ModuleKind.Preserve,
  })
  const checker = program.getTypeChecker()
  const exports = files.flatMap((file) => {
    const source = program.getSourceFile(file)
    const module = source && checker.getSymbolAtLocation(source)
    return module ? checker.getExportsOfModule(module) : []
  })
  const definitions: Record<string, Schema> = {}
  const references = new Map<ts.Type, Schema>()

  function exported(name: string): ts.Type {
    const symbol = exports.find((each) => each.name === name)
    if (!symbol) throw new Error(`The protocol has no type ${name}.`)
    return checker.getDeclaredTypeOfSymbol(symbol)
  }

  function schemaOf(type: ts.Type): Schema {
    if (type.flags & Flags.Unknown) return {}
    if (type.flags & (Flags.Never | Flags.Undefined)) return { not: {} }
    if (type.flags & Flags.Null) return { type: 'null' }
    if (type.flags & Flags.Boolean) return { type: 'boolean' }
    if (type.flags & Flags.BooleanLiteral) return { const: checker.typeToString(type) === 'true' }
    if (type.isLiteral()) return { const: type.value }
    if (type.flags & Flags.StringLike) return { type: 'string' }
    if (type.flags & Flags.NumberLike) return { type: 'number', minimum: -LARGEST, maximum: LARGEST }
    if (type.isUnion()) return unionOf(type)
    // An id is a string with a brand.
    if (type.isIntersection() && type.types.some(({ flags }) => flags & Flags.String))
      return { type: 'string' }
    if (!(type.flags & (Flags.Object | Flags.Intersection | Flags.NonPrimitive)))
      throw new Error(`The protocol cannot carry ${checker.typeToString(type)}.`)
    const known = references.get(type)
    if (known) return known
    const name = `t${String(references.size)}`
    references.set(type, { $ref: `#/definitions/${name}` })
    definitions[name] = checker.isArrayLikeType(type) ? arrayOf(type as ts.TypeReference) : objectOf(type)
    return schemaOf(type)
  }

  function unionOf(type: ts.UnionType): Schema {
    const members = type.types.filter(({ flags }) => !(flags & Flags.Undefined)).map(schemaOf)
    // A reply also holds whatever other blocks the API sent.
    if (type.aliasSymbol?.name === 'ReplyBlock') {
      const known = type.types.flatMap((block) => block.getProperty('type') ?? [])
      const other = {
        type: 'string',
        not: { anyOf: known.map((each) => schemaOf(checker.getTypeOfSymbol(each))) },
      }
      members.push({ type: 'object', required: ['type'], properties: { type: other } })
    }
    return members.every((member) => 'const' in member)
      ? { enum: members.map((member) => member.const) }
      : { anyOf: members }
  }

  function arrayOf(type: ts.TypeReference): Schema {
    const items = checker.getTypeArguments(type).map(schemaOf)
    return checker.isTupleType(type)
      ? { type: 'array', items, minItems: items.length }
      : { type: 'array', items: items[0] }
  }

  function objectOf(type: ts.Type): Schema {
    const fields = checker.getPropertiesOfType(type)
    const rest = type.getStringIndexType()
    const fieldOf = (field: ts.Symbol): Schema => {
      if (field.name === 'machine') return { namesMachine: true }
      // A newer build has more codes, which are shown as they are.
      if (field.name === 'code' && type.getSymbol()?.name === 'Coded')
        return { type: 'string', not: { enum: Object.getOwnPropertyNames(Object.prototype) } }
      return schemaOf(checker.getTypeOfSymbol(field))
    }
    const isRequired = (field: ts.Symbol): boolean => {
      const value = checker.getTypeOfSymbol(field)
      // JSON leaves out what is undefined.
      return !checker.isTypeAssignableTo(checker.getUndefinedType(), value)
    }
    return {
      type: 'object',
      properties: Object.fromEntries(fields.map((field) => [field.name, fieldOf(field)])),
      required: fields.filter(isRequired).map(({ name }) => name),
      ...(rest && { additionalProperties: schemaOf(rest) }),
    }
  }

  for (const table of ['Results', 'Events']) {
    for (const entry of exported(table).getProperties())
      definitions[`${table}.${entry.name}`] = schemaOf(checker.getTypeOfSymbol(entry))
  }
  definitions.Frame = schemaOf(exported('UncheckedFrame'))
  return { definitions }
}
