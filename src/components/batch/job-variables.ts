/** The variables that a flow had when it loaded a job. Every record starts with them, so they are stored once. */
import { MuleEvent, NO_PROPERTIES, type PropertyScopes } from '../../engine/event.ts';
import type { Run } from '../../engine/run.ts';
import { Variables } from '../../engine/variables.ts';
import { decodeData, encodeData } from '../../formats/index.ts';
import { type Change, entriesOf, type StateStore } from '../../state/store.ts';
import { Binary, BinaryBuilder, IN_MEMORY_BYTES } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { Sequence } from '../../values/sequence.ts';
import { encodedBlocks, SpoolBuilder } from '../../values/spool.ts';
import type { Data, Value } from '../../values/value.ts';
import { type InstanceRef, partOf, sortable } from './instance.ts';

/** A variable up to this size is copied into each failed record, for people to read. */
const SMALL_BYTES = 2048;
const NO_BYTES = Binary.of(Buffer.alloc(0));

type Scope = 'vars' | keyof PropertyScopes;

/** Each variable is a header, followed by `parts` entries if it is too large to hold in memory. */
type Header = [scope: Scope, name: string, parts: 'none' | 'items' | 'bytes', data: Data];

export class JobVariables {
  vars: Variables = Variables.NONE;
  properties: PropertyScopes = NO_PROPERTIES;
  readonly small = new Set<string>();

  static async read(state: StateStore, instance: InstanceRef): Promise<JobVariables> {
    const variables = new JobVariables();
    let current: VariableReader | undefined;
    for await (const { key, value } of entriesOf(state, partOf(instance, 'variables'), 16)) {
      if (key.includes('/')) {
        current!.addPart(value);
      } else {
        if (current) variables.add(current);
        current = new VariableReader(value);
      }
    }
    if (current) variables.add(current);
    return variables;
  }

  newEvent(run: Run, payload: Data): MuleEvent {
    const event = new MuleEvent(run, payload);
    event.vars = this.vars;
    event.properties = this.properties;
    return event;
  }

  private add(reader: VariableReader): void {
    const [scope, name] = reader.header;
    if (scope !== 'vars') {
      this.properties = { ...this.properties, [scope]: this.properties[scope].with(name, reader.build()) };
      return;
    }
    this.vars = this.vars.with(name, reader.build());
    if (reader.isSmall) this.small.add(name);
  }
}

export function* storeVariables(instance: InstanceRef, { vars, properties }: MuleEvent): Generator<Change> {
  const space = partOf(instance, 'variables');
  let count = 0;
  for (const [scope, { names, data }] of Object.entries({ vars, ...properties })) {
    for (const [index, name] of names.entries()) {
      const key = sortable(count++);
      const [kind, rest, parts] = takeApart(data[index]!);
      yield { kind: 'put', space, key, value: encodeData([scope, name, kind, rest]) };
      let part = 0;
      for (const value of parts) yield { kind: 'put', space, key: `${key}/${sortable(part++)}`, value };
    }
  }
}

function takeApart(data: Data): [kind: Header[2], rest: Data, parts: Iterable<Uint8Array>] {
  if (data instanceof Sequence) return ['items', null, bytesOfBlocks(data)];
  const body = data instanceof Content ? data.body : data;
  if (!(body instanceof Binary) || body.length <= IN_MEMORY_BYTES) return ['none', data, []];
  const rest = data instanceof Content ? new Content(NO_BYTES, data.mediaType, data.origin) : null;
  return ['bytes', rest, body.chunks()];
}

function* bytesOfBlocks(items: Sequence): Generator<Uint8Array> {
  for (const { bytes } of encodedBlocks(items)) yield bytes;
}

class VariableReader {
  readonly header: Header;
  readonly isSmall: boolean;
  private readonly items = new SpoolBuilder();
  private readonly bytes = new BinaryBuilder();

  constructor(header: Uint8Array) {
    this.header = decodeData(header) as Header;
    this.isSmall = this.header[2] === 'none' && header.length <= SMALL_BYTES;
  }

  addPart(part: Uint8Array): void {
    if (this.header[2] === 'bytes') this.bytes.append(part);
    else for (const item of decodeData(part)) this.items.add(item as Value);
  }

  build(): Data {
    const [, , parts, data] = this.header;
    if (parts === 'none') return data;
    if (parts === 'items') return this.items.build();
    const body = this.bytes.build();
    return data instanceof Content ? new Content(body, data.mediaType, data.origin) : body;
  }
}
