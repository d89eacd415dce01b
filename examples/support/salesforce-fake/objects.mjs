// The objects of the fake org. A field is its type, or `{type, required, length, externalId, to}`.

const parent = (to) => ({ type: 'reference', to });
const required = (type) => ({ type, required: true });
const externalId = { type: 'string', externalId: true };

const STANDARD = {
  Account: {
    Name: required('string'),
    AccountNumber: { type: 'string', length: 40 },
    Type: 'string',
    Industry: 'string',
    Phone: 'string',
    Description: 'textarea',
    NumberOfEmployees: 'int',
    AnnualRevenue: 'currency',
    BillingStreet: 'string',
    BillingCity: { type: 'string', length: 40 },
    BillingState: 'string',
    BillingPostalCode: { type: 'string', length: 20 },
    BillingCountry: 'string',
    External_Id__c: externalId,
  },
  Contact: {
    FirstName: 'string',
    LastName: required('string'),
    Email: 'email',
    Phone: 'string',
    Title: 'string',
    Birthdate: 'date',
    DoNotCall: 'boolean',
    Description: 'textarea',
    AccountId: parent('Account'),
    External_Id__c: externalId,
  },
  Lead: { FirstName: 'string', LastName: required('string'), Company: required('string'), Email: 'email' },
  Opportunity: {
    Name: required('string'),
    StageName: required('string'),
    CloseDate: required('date'),
    Amount: 'currency',
    AccountId: parent('Account'),
  },
  ContentVersion: { Title: 'string', VersionData: 'base64' },
};

const SYSTEM_FIELDS = {
  Id: 'id',
  IsDeleted: 'boolean',
  CreatedDate: 'datetime',
  CreatedById: 'id',
  LastModifiedDate: 'datetime',
  LastModifiedById: 'id',
  SystemModstamp: 'datetime',
};

const KEY_PREFIXES = {
  Account: '001',
  Contact: '003',
  Opportunity: '006',
  Lead: '00Q',
  ContentVersion: '068',
};

/** By name in lower case. `extra` adds objects, and adds or replaces fields. */
export function defineObjects(extra = {}) {
  const objects = new Map();
  for (const name of new Set([...Object.keys(STANDARD), ...Object.keys(extra)])) {
    const all = Object.entries({ ...SYSTEM_FIELDS, ...STANDARD[name], ...extra[name] });
    objects.set(name.toLowerCase(), {
      name,
      prefix: KEY_PREFIXES[name] ?? `a${String(objects.size).padStart(2, '0')}`,
      fields: new Map(all.map(([field, settings]) => [field.toLowerCase(), defineField(field, settings)])),
      records: new Map(),
    });
  }
  return objects;
}

function defineField(name, settings) {
  const field = typeof settings === 'string' ? { type: settings } : settings;
  const relationship = field.to && name.replace(/Id$/, '').replace(/__c$/, '__r');
  const length = field.type === 'string' ? 255 : undefined;
  return { name, length, relationship, readOnly: name in SYSTEM_FIELDS, ...field };
}

export function parentField(object, relationship) {
  return [...object.fields.values()].find(
    (field) => field.relationship?.toLowerCase() === relationship.toLowerCase(),
  );
}

export function describe({ name, prefix, fields }) {
  return {
    name,
    keyPrefix: prefix,
    fields: [...fields.values()].map((field) => ({
      name: field.name,
      type: field.type,
      length: field.length ?? 0,
      nillable: !field.required,
      createable: !field.readOnly,
      externalId: field.externalId ?? false,
      calculated: false,
    })),
  };
}
