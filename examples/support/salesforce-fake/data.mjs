// The org's records, and the rules that a save must pass.
import { defineObjects, parentField } from './objects.mjs';
import { Numeral, Refusal } from './wire.mjs';

const USER_ID = '005000000000001AAA';
const NUMBER = /^-?\d+(\.\d+)?(E[+-]?\d+)?$/i;
const FORMS = {
  int: /^-?\d+$/,
  double: NUMBER,
  currency: NUMBER,
  date: /^\d{4}-\d\d-\d\d$/,
  datetime: /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,3})?(Z|[+-]\d\d:?\d\d)$/,
};

/** One record's failure, which leaves the others in its request alone. */
class Rejection extends Error {
  constructor(statusCode, message, ...fields) {
    super(message);
    this.error = { statusCode, message, fields };
  }
}

/** Salesforce keeps times to the second. */
const timeText = (time) => `${new Date(time).toISOString().slice(0, 19)}.000+0000`;

export class Data {
  #objects;
  #now;
  #lastId = 0;
  /** By object, field and value. */
  #externalIds = new Map();

  constructor(extraObjects, now) {
    this.#objects = defineObjects(extraObjects);
    this.#now = now;
  }

  get objects() {
    return [...this.#objects.values()];
  }

  object(name) {
    const object = this.#objects.get(`${name}`.toLowerCase());
    if (object) return object;
    throw new Refusal(400, 'INVALID_TYPE', `sObject type '${name}' is not supported.`);
  }

  field(object, name) {
    const field = object.fields.get(name.toLowerCase());
    if (field) return field;
    throw new Refusal(400, 'INVALID_FIELD', `No such column '${name}' on sobject of type ${object.name}`);
  }

  newId(prefix) {
    return `${prefix}${String(++this.#lastId).padStart(12, '0')}AAA`;
  }

  /** A field that does not exist, or a value of the wrong type, is refused before anything is saved. */
  parse(object, { attributes: _, ...sent }) {
    const values = {};
    for (const [name, value] of Object.entries(sent)) {
      const reference = parentField(object, name);
      const field = reference ?? this.field(object, name);
      values[field.name] = reference ? { by: value } : typed(field, value);
    }
    return values;
  }

  /** `action` is insert, update, upsert, delete or hardDelete. The result's `commit` does the saving. */
  plan(action, object, values, externalId) {
    try {
      if (action === 'delete' || action === 'hardDelete') return this.#planDelete(action, values.Id);
      const existing = this.#target(action, object, values, externalId);
      const record = this.#checked(object, existing, values);
      const result = { id: record.Id, success: true, errors: [], created: !existing };
      return { result, commit: () => this.store(object, record) };
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      return {
        result: { id: values.Id, success: false, errors: [error.error], created: false },
        commit() {},
      };
    }
  }

  /** Saves with no checks. `at` is the time to stamp it with. */
  store(object, record, at = this.#now()) {
    const time = timeText(at);
    const created = { IsDeleted: false, CreatedDate: time, CreatedById: USER_ID };
    const stamps = { LastModifiedDate: time, SystemModstamp: time, LastModifiedById: USER_ID };
    object.records.set(record.Id, { ...created, ...record, ...stamps });
    for (const field of object.fields.values()) {
      if (field.externalId)
        this.#externalIds.set(`${object.name}.${field.name}.${record[field.name]}`, record.Id);
    }
  }

  ownerOf(id) {
    return this.objects.find(({ prefix }) => `${id}`.startsWith(prefix));
  }

  #withExternalId(object, field, value) {
    const record = object.records.get(this.#externalIds.get(`${object.name}.${field.name}.${value}`));
    return record && !record.IsDeleted && `${record[field.name]}` === `${value}` ? record : undefined;
  }

  #live(object, id) {
    if (!/^\w{15}(\w{3})?$/.test(id)) throw new Rejection('MALFORMED_ID', `malformed id ${id}`, 'Id');
    const record = object?.records.get(id.padEnd(18, 'A'));
    if (!record) throw new Rejection('INVALID_CROSS_REFERENCE_KEY', 'invalid cross reference id');
    if (record.IsDeleted) throw new Rejection('ENTITY_IS_DELETED', 'entity is deleted');
    return record;
  }

  #planDelete(action, id) {
    const object = this.ownerOf(id);
    const record = this.#live(object, `${id}`);
    const commit = () =>
      action === 'delete'
        ? this.store(object, { ...record, IsDeleted: true })
        : object.records.delete(record.Id);
    return { result: { id, success: true, errors: [], created: false }, commit };
  }

  #target(action, object, values, externalId) {
    if (action === 'upsert' && externalId.toLowerCase() !== 'id') {
      const field = this.field(object, externalId);
      if (!field.externalId)
        throw new Refusal(400, 'INVALID_FIELD', `${externalId} is not an external id field`);
      if (!values[field.name]) throw new Rejection('MISSING_ARGUMENT', `${field.name} not specified`);
      return this.#withExternalId(object, field, values[field.name]);
    }
    if (action === 'insert' && values.Id)
      throw new Rejection('INVALID_FIELD_FOR_INSERT_UPDATE', 'cannot specify Id in an insert call', 'Id');
    if (action === 'update' && !values.Id)
      throw new Rejection('MISSING_ARGUMENT', 'Id not specified in an update call');
    return values.Id ? this.#live(object, values.Id) : undefined;
  }

  #checked(object, existing, { Id: _, ...values }) {
    const record = { ...existing };
    for (const [name, value] of Object.entries(values)) {
      const field = this.field(object, name);
      record[name] = value?.by ? this.#parentId(field, value.by) : value;
      this.#check(object, field, record);
    }
    const missing = [...object.fields.values()].filter((field) => field.required && !record[field.name]);
    const names = missing.map(({ name }) => name);
    if (names.length > 0)
      throw new Rejection(
        'REQUIRED_FIELD_MISSING',
        `Required fields are missing: [${names.join(', ')}]`,
        ...names,
      );
    return { ...record, Id: record.Id ?? this.newId(object.prefix) };
  }

  #check(object, field, record) {
    const { name } = field;
    const value = record[name];
    if (field.readOnly)
      throw new Rejection(
        'INVALID_FIELD_FOR_INSERT_UPDATE',
        `Unable to create/update fields: ${name}.`,
        name,
      );
    if (value === null) return;
    if (value.length > field.length)
      throw new Rejection(
        'STRING_TOO_LONG',
        `${name}: data value too large (max length=${field.length})`,
        name,
      );
    if (field.type === 'email' && !/^[^@\s]+@[^@\s]+\.\w+$/.test(value))
      throw new Rejection('INVALID_EMAIL_ADDRESS', `${name}: invalid email address: ${value}`, name);
    if (field.to) this.#live(this.object(field.to), value);
    const holder = field.externalId && this.#withExternalId(object, field, value);
    if (holder && holder.Id !== record.Id)
      throw new Rejection('DUPLICATE_VALUE', `duplicate value found: ${name} duplicates ${holder.Id}`);
  }

  #parentId(field, { attributes: _, ...key }) {
    const parent = this.object(field.to);
    const [[name, value], ...more] = Object.entries(key);
    const found = more.length === 0 && this.#withExternalId(parent, this.field(parent, name), value);
    if (found) return found.Id;
    throw new Rejection('INVALID_FIELD', `Foreign key external ID: ${value} not found for field ${name}`);
  }
}

function typed({ name, type }, value) {
  if (value === null || value === '') return null;
  const text = `${value}`;
  const fits =
    type === 'boolean' ? typeof value === 'boolean' : (FORMS[type]?.test(text) ?? text !== '[object Object]');
  if (!fits)
    throw new Refusal(
      400,
      'JSON_PARSER_ERROR',
      `Cannot deserialize instance of ${type} for ${name} from ${text}`,
    );
  if (type === 'boolean') return value;
  if (type === 'datetime') return timeText(text);
  if (type === 'int') return new Numeral(text);
  return FORMS[type] === NUMBER ? new Numeral(/^-?\d+$/.test(text) ? `${text}.0` : text) : text;
}
