import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { Ajv, type SchemaObject, type SchemaValidateFunction } from 'ajv'
import { conflict } from '#shared/errors'
import type { MachineAddress } from '#shared/machines'
import type { Method } from '#shared/methods'
import type { Events } from '#shared/protocol'
import { oneLine, shellWord } from '#shared/text'

/** A method's result, an event's data, or a whole frame without looking into either. */
type Shape = `Results.${Method}` | `Events.${keyof Events}` | 'Frame'

export interface Shapes {
  knows: (shape: Shape) => boolean
  /** Throws unless the value has the shape. It also writes the machine's name into each session and item. */
  check: (shape: Shape, value: unknown, from: MachineAddress) => void
}

/** The build makes `protocol.json` from the protocol's types, so a new method is checked like the rest. */
export async function loadShapes(programs: string): Promise<Shapes> {
  const schema = JSON.parse(await readFile(join(programs, 'protocol.json'), 'utf8')) as SchemaObject
  const ajv = new Ajv({ strict: false, passContext: true, validateSchema: false, inlineRefs: false })
  ajv.addKeyword({ keyword: 'namesMachine', modifying: true, schema: false, validate: nameMachine })
  ajv.addSchema(schema, 'protocol')
  const check: Shapes['check'] = (shape, value, from) => {
    const validate = ajv.getSchema(`protocol#/definitions/${shape}`)
    if (validate?.call(from, value)) return
    const { instancePath = '', message = 'is unknown' } = validate?.errors?.[0] ?? {}
    throw conflict('machine.misread', {
      name: from.name,
      cause: oneLine(`${shape}${instancePath} ${message}`, 200),
    })
  }
  return { check, knows: (shape) => Object.hasOwn(schema.definitions as object, shape) }
}

function nameMachine(this: MachineAddress, _: unknown, place: Parameters<SchemaValidateFunction>[3]): true {
  const record = place?.parentData as Record<string, unknown>
  record.machine = this.name
  // The user pastes it into a shell here, where none of it may run.
  if (typeof record.resumeCommand === 'string')
    record.resumeCommand = `ssh -t ${shellWord(this.destination)} ${shellWord(record.resumeCommand)}`
  return true
}
