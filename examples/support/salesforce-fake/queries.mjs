// SOQL with its cursors, and the simpler forms of SOSL.
import { parseQuery } from '@jetstreamapp/soql-parser-js';
import { comparable, compileWhere, malformed } from './conditions.mjs';
import { parentField } from './objects.mjs';
import { Refusal } from './wire.mjs';

const MAX_QUERY_LENGTH = 100_000;
const CHILDREN_PER_PAGE = 200;
const SEARCH =
  /^\s*FIND\s*\{((?:[^\\{}]|\\.)*)\}\s*(?:IN\s+\w+\s+FIELDS\s*)?RETURNING\s+(\w+)\s*\((.*)\)\s*$/is;

export class Queries {
  #data;
  #now;
  #cursors = new Map();

  constructor(data, now) {
    this.#data = data;
    this.#now = now;
  }

  /** `root` is the API's path, with the version that the caller uses. */
  run(text, { root, includeDeleted, pageSize }) {
    const query = parse(text);
    const object = this.#data.object(query.sObject);
    const records = this.#matching(query, object, object.records.values(), includeDeleted);
    if (query.fields[0].rawValue?.toUpperCase() === 'COUNT()')
      return { totalSize: records.length, done: true, records: [] };
    return this.#open(records, this.projection(object, query.fields, root), pageSize, root);
  }

  next(locator) {
    const [id, start] = locator.split('-');
    if (!this.#cursors.has(id)) throw new Refusal(400, 'INVALID_QUERY_LOCATOR', 'invalid query locator');
    return this.#page(id, Number(start));
  }

  search(text, root) {
    const [, term, name, returning] = SEARCH.exec(text) ?? [];
    if (!term || /[&|!()[\]^~:'+-]/.test(term.replace(/\\./g, '')))
      throw new Refusal(400, 'MALFORMED_SEARCH', 'The search is not well formed');
    const [, fields, rest] = /^(.*?)((?:\b(?:WHERE|ORDER|LIMIT)\b.*)?)$/is.exec(returning);
    const query = parse(`SELECT ${fields} FROM ${name} ${rest}`);
    const object = this.#data.object(name);
    const wanted = term
      .replace(/\\(.)|\*/g, '$1')
      .trim()
      .toLowerCase();
    const holdsTerm = (record) =>
      Object.values(record).some((value) => `${value}`.toLowerCase().includes(wanted));
    const found = this.#matching(query, object, [...object.records.values()].filter(holdsTerm));
    return { searchRecords: found.map(this.projection(object, query.fields, root)) };
  }

  /** A function from a stored record to what the API shows of it. */
  projection(object, selected, root) {
    const parts = new Map();
    const parents = new Map();
    for (const { type, field, relationships: [first, ...further] = [], subquery } of selected) {
      if (type === 'FieldSubquery')
        parts.set(subquery.relationshipName, this.#children(object, subquery, root));
      else if (first) {
        const link = this.#link(object, first);
        parents.set(link, [...(parents.get(link) ?? []), { field, relationships: further }]);
      } else if (!field) throw malformed('The fake does not know functions or TYPEOF');
      else {
        const { name, type: kind } = this.#data.field(object, field);
        if (parts.has(name)) throw malformed(`duplicate field selected: ${name}`);
        const value = (record) => record[name] ?? (kind === 'boolean' ? false : null);
        parts.set(name, kind === 'base64' ? (record, url) => value(record) && `${url}/${name}` : value);
      }
    }
    for (const [link, fields] of parents) {
      const parent = this.#data.object(link.to);
      const show = this.projection(parent, fields, root);
      parts.set(link.relationship, (record) =>
        record[link.name] ? show(parent.records.get(record[link.name])) : null,
      );
    }
    return (record) => {
      const url = `${root}/sobjects/${object.name}/${record.Id}`;
      const shown = { attributes: { type: object.name, url } };
      for (const [name, part] of parts) shown[name] = part(record, url);
      return shown;
    };
  }

  #children(parent, query, root) {
    const child = this.#data.object(
      query.relationshipName.replace(/ies$/, 'y').replace(/s$/, '').replace(/s__r$/, '__c'),
    );
    const link = [...child.fields.values()].find(({ to }) => to === parent.name);
    const show = this.projection(child, query.fields, root);
    return ({ Id }) => {
      const own = [...child.records.values()].filter((record) => record[link.name] === Id);
      const records = this.#matching(query, child, own);
      return records.length === 0 ? null : this.#open(records, show, CHILDREN_PER_PAGE, root);
    };
  }

  #link(object, relationship) {
    const field = parentField(object, relationship);
    if (field) return field;
    throw new Refusal(
      400,
      'INVALID_FIELD',
      `Didn't understand relationship '${relationship}' in field path.`,
    );
  }

  #column(object, path) {
    const [first, ...rest] = path.split('.');
    if (rest.length === 0) {
      const field = this.#data.field(object, first);
      return { field, read: (record) => record?.[field.name] };
    }
    const link = this.#link(object, first);
    const parent = this.#data.object(link.to);
    const { field, read } = this.#column(parent, rest.join('.'));
    return { field, read: (record) => read(parent.records.get(record?.[link.name])) };
  }

  #matching({ where, orderBy = [], limit, offset = 0, groupBy }, object, candidates, includeDeleted = false) {
    if (groupBy) throw malformed('The fake does not know GROUP BY');
    const column = (path) => this.#column(object, path);
    const test = where ? compileWhere(where, column, this.#now()) : () => true;
    let records = [...candidates].filter((record) => (includeDeleted || !record.IsDeleted) && test(record));
    for (const { field, order } of [orderBy].flat().reverse())
      records = sorted(records, column(field), order);
    return records.slice(offset, limit === undefined ? undefined : offset + limit);
  }

  #open(records, show, size, root) {
    const id = this.#data.newId('01g');
    this.#cursors.set(id, { records, show, size, root });
    return this.#page(id, 0);
  }

  #page(id, start) {
    const { records, show, size, root } = this.#cursors.get(id);
    const end = start + size;
    const done = end >= records.length;
    if (done) this.#cursors.delete(id);
    const next = done ? {} : { nextRecordsUrl: `${root}/query/${id}-${end}` };
    return { totalSize: records.length, done, ...next, records: records.slice(start, end).map(show) };
  }
}

function parse(text) {
  if (text.length > MAX_QUERY_LENGTH)
    throw malformed('SOQL statements can not be longer than 100000 characters');
  try {
    return parseQuery(text);
  } catch (error) {
    throw malformed(error.message.split('\n')[0]);
  }
}

/** Nulls come first. */
function sorted(records, { field, read }, order) {
  const direction = order === 'DESC' ? -1 : 1;
  const compare = (a, b) => (a === b ? 0 : a === null || (b !== null && a < b) ? -1 : 1);
  return records
    .map((record) => [comparable(field, read(record)), record])
    .sort(([a], [b]) => direction * compare(a, b))
    .map(([, record]) => record);
}
