// From the REST API's records to the rows that Mule gives, which come from the SOAP API: all values are text.
import { scalarText } from '../../../formats/index.ts';
import { DwObject, objectOf } from '../../../values/object.ts';
import { isArray, itemsOf } from '../../../values/sequence.ts';
import { Shape } from '../../../values/shape.ts';
import type { DwArray, Value } from '../../../values/value.ts';
import type { Org } from './org.ts';
import { exactJson } from './responses.ts';
import type { FieldType } from './schema.ts';

const REST_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}\+0000$/;

interface Layout {
  readonly shape: Shape;
  /** For each name but the last, which is `type`: its position in the record, or -1. */
  readonly positions: readonly number[];
}

const LAYOUTS = new WeakMap<Shape, Layout>();

/** A record that needs further calls, such as one with a file, ends its group, so that few are held at once. */
export async function* rowGroups(org: Org, records: readonly DwObject[]): AsyncGenerator<DwObject[], void> {
  const rowsOf = (whole: DwObject[]): Promise<DwObject[]> =>
    org.schema.converting((typeOf) => whole.map((record) => rowOf(record, typeOf)));
  let group: DwObject[] = [];
  for (const record of records) {
    if (record.values.some(isPartial)) {
      yield await rowsOf([...group, await completed(org, record)]);
      group = [];
    } else {
      group.push(record);
    }
  }
  if (group.length > 0) yield await rowsOf(group);
}

export function recordsIn(page: DwObject): readonly DwObject[] {
  return itemsOf((page.get('records') ?? []) as DwArray) as readonly DwObject[];
}

/** A page of a query's results, and those after it. */
export async function* pagesFrom(
  first: DwObject,
  fetch: (path: string) => Promise<Value>,
): AsyncGenerator<DwObject, void> {
  for (let page = first; ; ) {
    yield page;
    const next = page.get('nextRecordsUrl');
    if (typeof next !== 'string') return;
    page = (await fetch(next)) as DwObject;
  }
}

/** A file comes as a link to its content, and a long list of children as its first page. */
function isPartial(value: Value): boolean {
  if (typeof value === 'string') return value.startsWith('/services/data/');
  return value instanceof DwObject && value.get('done') === false;
}

async function completed(org: Org, record: DwObject): Promise<DwObject> {
  const ownPath = (record.get('attributes') as DwObject).get('url');
  const values = [...record.values];
  for (const [index, value] of values.entries()) {
    if (value instanceof DwObject && isPartial(value)) values[index] = await allChildren(org, value);
    else if (value === `${ownPath}/${record.shape.names[index]}`) {
      const { body } = await org.call(value, { method: 'GET', headers: { accept: '*/*' } });
      values[index] = body.bytes().toString('base64');
    }
  }
  return new DwObject(record.shape, values);
}

async function allChildren(org: Org, first: DwObject): Promise<DwObject> {
  const pages: (readonly DwObject[])[] = [];
  const fetch = async (path: string): Promise<Value> => exactJson(await org.call(path, { method: 'GET' }));
  for await (const page of pagesFrom(first, fetch)) pages.push(recordsIn(page));
  return objectOf({ records: pages.flat() });
}

function rowOf(record: DwObject, typeOf: FieldType): DwObject {
  const type = (record.get('attributes') as DwObject).get('type') as string;
  const { shape, positions } = layoutOf(record.shape);
  const values = positions.map((position, index) =>
    fieldValue(record.values[position] ?? null, type, shape.names[index]!, typeOf),
  );
  values.push(type);
  return new DwObject(shape, values);
}

/** Every row has an `Id`, which is null unless it was selected, and a `type`. */
function layoutOf(source: Shape): Layout {
  let layout = LAYOUTS.get(source);
  if (!layout) {
    const names = ['Id', ...source.names.filter((name) => name !== 'attributes' && name !== 'Id')];
    layout = { shape: Shape.of([...names, 'type']), positions: names.map((name) => source.indexOf(name)) };
    LAYOUTS.set(source, layout);
  }
  return layout;
}

function fieldValue(value: Value, object: string, field: string, typeOf: FieldType): Value {
  if (value === null) return null;
  if (typeof value === 'string') {
    if (!value.endsWith('+0000') || !REST_TIME.test(value)) return value;
    // A custom text field may hold what looks like a time.
    const isText =
      field.endsWith('__c') && object !== 'AggregateResult' && typeOf(object, field) !== 'datetime';
    return isText ? value : `${value.slice(0, -5)}Z`;
  }
  if (!(value instanceof DwObject)) return isArray(value) ? value : scalarText(value, field);
  if (value.get('attributes')) return rowOf(value, typeOf);
  if (value.get('records')) return recordsIn(value).map((child) => rowOf(child, typeOf));
  // An address or a location.
  return new DwObject(
    value.shape,
    value.values.map((part) => fieldValue(part, object, field, typeOf)),
  );
}
