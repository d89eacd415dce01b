import { invalidInput } from '../errors.ts';
import type { Org } from './org.ts';
import { plainJson } from './responses.ts';

const KEPT_FOR_MS = 3_600_000;

export interface FieldDescription {
  readonly name: string;
  readonly type: string;
  readonly calculated?: boolean;
}

/** As in `boolean` or `datetime`. */
export type FieldType = (object: string, field: string) => string | undefined;

/** The name of an object or field, which goes into paths and queries as it is. */
export function apiName(text: string): string {
  const name = text.trim();
  if (/^\w+$/.test(name)) return name;
  throw invalidInput(`"${text}" is not the API name of a Salesforce object or field`);
}

interface Description {
  readonly until: number;
  readonly fields: Promise<readonly FieldDescription[]>;
}

/** An org's objects and their fields, asked for only when needed. */
export class Schema {
  private readonly org: Org;
  private readonly descriptions = new Map<string, Description>();

  constructor(org: Org) {
    this.org = org;
  }

  fieldsOf(object: string): Promise<readonly FieldDescription[]> {
    const now = this.org.runtime.clock.now();
    const known = this.descriptions.get(object);
    if (known && now < known.until) return known.fields;
    const fields = this.describe(object);
    this.descriptions.set(object, { until: now + KEPT_FOR_MS, fields });
    fields.catch(() => this.forget(object));
    return fields;
  }

  forget(object: string): void {
    this.descriptions.delete(object);
  }

  /** Most conversions never ask for a field's type. One that does is run again, once the type is known. */
  async converting<T>(convert: (typeOf: FieldType) => T): Promise<T> {
    const types = new Map<string, Map<string, string>>();
    const wanted = new Set<string>();
    const typeOf: FieldType = (object, field) => {
      wanted.add(object);
      return types.get(object)?.get(field.toLowerCase());
    };
    const result = convert(typeOf);
    if (wanted.size === 0) return result;
    for (const object of wanted) {
      const fields = await this.fieldsOf(object);
      types.set(object, new Map(fields.map(({ name, type }) => [name.toLowerCase(), type])));
    }
    return convert(typeOf);
  }

  private async describe(object: string): Promise<FieldDescription[]> {
    const { org } = this;
    const response = await org.call(`${org.rest}/sobjects/${apiName(object)}/describe`, { method: 'GET' });
    const { fields } = plainJson<{ fields: FieldDescription[] }>(response);
    return fields.map(({ name, type, calculated = false }) => ({ name, type, calculated }));
  }
}
