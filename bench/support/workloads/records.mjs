// The records that the workloads read: the same on every run and machine.
const FIRST_NAMES = ['Ada', 'Ben', 'Chloé', 'Dev', 'Emma', 'Farid', 'Grace', 'Hugo', 'Ines', 'Jon', 'Kai'];
const LAST_NAMES = ['Smith', 'Okafor', 'Tanaka', 'Novak', 'Garcia', 'Larsen', "O'Neil"];
const CITIES = ['Leeds', 'Lyon', 'Osaka', 'Recife', 'Pune', 'Perth', 'Ottawa', 'Utrecht', 'Austin'];
const STATUSES = ['OPEN', 'PAID', 'SHIPPED', 'VOID'];

export const JSON_TYPE = 'application/json';
export const CSV_TYPE = 'application/csv';

/** A scattered whole number below `limit`, for one field of one record. */
export function scatter(id, field, limit) {
  const mixed = Math.imul(id * 64 + field, 0x2c1b3c6d);
  return (Math.imul(mixed ^ (mixed >>> 14), 0x297a2d39) >>> 8) % limit;
}

const oneOf = (choices, id, field) => choices[scatter(id, field, choices.length)];

export function listOf(count, recordOf) {
  return Array.from({ length: count }, (_, index) => recordOf(index + 1));
}

export function contact(id) {
  const [firstName, lastName] = [oneOf(FIRST_NAMES, id, 0), oneOf(LAST_NAMES, id, 1)];
  return {
    id,
    firstName,
    lastName,
    email: `User.${id}@Example.org`,
    phone: `(${200 + scatter(id, 2, 700)}) 555-${1000 + scatter(id, 3, 9000)}`,
    city: oneOf(CITIES, id, 4),
    title: id % 5 === 0 ? null : 'Buyer',
    active: id % 7 !== 0,
  };
}

/** `accounts` is how many there are to belong to. */
export function sale(id, accounts = 500) {
  return {
    id,
    account: `AC-${1 + scatter(id, 5, accounts)}`,
    status: oneOf(STATUSES, id, 6),
    quantity: 1 + scatter(id, 7, 40),
    price: (50 + scatter(id, 8, 250_000)) / 100,
    placed: new Date(Date.UTC(2023, 0, 1) + scatter(id, 9, 16e6) * 4000).toISOString(),
  };
}

export function order(id) {
  const { firstName, lastName, email, city } = contact(id);
  const lineOf = (line) => {
    const { quantity, price } = sale(id * 8 + line);
    return { sku: `SKU-${scatter(id, 10 + line, 9000)}`, description: 'Spare part, boxed', quantity, price };
  };
  return {
    number: `SO-${id}`,
    customer: { name: `${firstName} ${lastName}`, email, address: { street: `${id} Mill Lane`, city } },
    tags: ['web', sale(id).status],
    lines: listOf(1 + (id % 4), lineOf),
  };
}

/** No cell needs quotes. */
export function csvOf(rows) {
  return `${[Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => cells.join(',')).join('\n')}\n`;
}

/** The cells of each row below the header, for text from `csvOf`. */
export function csvCells(text) {
  return text
    .split('\n')
    .slice(1, -1)
    .map((line) => line.split(','));
}

export const cents = (amount) => Math.round(amount * 100);

export function groupsOf(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The parts of a workload that reads a JSON array, and writes JSON. */
export function overJson(recordOf, transform, indent = 2) {
  return {
    type: JSON_TYPE,
    input: (count) => JSON.stringify(listOf(count, (id) => recordOf(id, count))),
    byHand: (text) => JSON.stringify(transform(JSON.parse(text)), null, indent),
  };
}
