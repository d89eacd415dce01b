// Workloads that are mostly work on whole arrays and objects.
import { cents, contact, groupsOf, JSON_TYPE, listOf, overJson, sale } from './records.mjs';

/** There is one account for every twenty sales, so a scan of the accounts for each sale is quadratic. */
const accountCount = (sales) => Math.ceil(sales / 20);
const saleAmong = (id, count) => sale(id, accountCount(count));

const SALES_WITH_OWNERS = {
  count: 60_000,
  type: JSON_TYPE,
  input: (count) =>
    JSON.stringify({
      accounts: listOf(accountCount(count), (id) => ({ code: `AC-${id}`, owner: contact(id).email })),
      sales: listOf(count, (id) => saleAmong(id, count)),
    }),
  byHand(text) {
    const { accounts, sales } = JSON.parse(text);
    const byCode = new Map(accounts.map((account) => [account.code, account]));
    return JSON.stringify(
      sales.map(({ id, account }) => ({ id, owner: byCode.get(account).owner })),
      null,
      2,
    );
  },
};

export const COLLECTION_WORKLOADS = {
  leftJoin: {
    ...SALES_WITH_OWNERS,
    script: `import leftJoin from dw::core::Arrays
      output application/json ---
      leftJoin(payload.sales, payload.accounts, (sale) -> sale.account, (account) -> account.code)
        map { id: $.l.id, owner: $.r.owner }`,
  },
  'look-up by key': {
    ...SALES_WITH_OWNERS,
    script: `var byCode = payload.accounts groupBy $.code
      output application/json --- payload.sales map { id: $.id, owner: byCode[$.account][0].owner }`,
  },
  'look-up by filter': {
    ...SALES_WITH_OWNERS,
    count: 20_000,
    script: `output application/json ---
      payload.sales map (sale) -> { id: sale.id, owner: (payload.accounts filter ($.code == sale.account))[0].owner }`,
  },
  'groupBy and orderBy': {
    count: 80_000,
    script: `output application/json ---
      payload groupBy $.account pluck ((sales, account) -> {
        account: account,
        total: sum(sales map $.quantity * $.price),
        statuses: sales.status distinctBy $,
        latest: (sales orderBy $.placed)[-1].id
      }) orderBy -$.total`,
    ...overJson(saleAmong, (rows) =>
      Array.from(
        groupsOf(rows, (row) => row.account),
        ([account, sales]) => ({
          account,
          total: sales.reduce((sum, row) => sum + row.quantity * cents(row.price), 0) / 100,
          statuses: [...new Set(sales.map((row) => row.status))],
          latest: sales.toSorted((a, b) => (a.placed < b.placed ? -1 : Number(a.placed > b.placed))).at(-1)
            .id,
        }),
      ).sort((a, b) => b.total - a.total),
    ),
  },
  'totals by reduce': {
    count: 20_000,
    script: `output application/json ---
      payload reduce (sale, totals = {}) ->
        (totals - sale.account) ++ { (sale.account): (totals[sale.account] default 0) + sale.quantity }`,
    ...overJson(saleAmong, (sales) => {
      const totals = {};
      for (const { account, quantity } of sales) totals[account] = (totals[account] ?? 0) + quantity;
      return totals;
    }),
  },
  'mapObject and pluck': {
    count: 40_000,
    script: `output application/json ---
      payload map (row) -> {
        fields: row filterObject ($ != null) mapObject { (upper($$) ++ "__c"): $ },
        names: (row - "id") pluck $$ joinBy ";"
      }`,
    ...overJson(contact, (rows) =>
      rows.map((row) => {
        const fields = {};
        for (const name in row) if (row[name] !== null) fields[`${name.toUpperCase()}__c`] = row[name];
        return {
          fields,
          names: Object.keys(row)
            .filter((name) => name !== 'id')
            .join(';'),
        };
      }),
    ),
  },
};

const item = (id) => ({ id, name: `item_${id}`, value: id * 3 });

/** The three cases that MuleSoft publishes figures for, in scripts of our own. */
export const PUBLISHED_WORKLOADS = {
  'map-scale': {
    count: 50_000,
    script:
      'output application/json --- payload map { id: $.id, doubled: $.value * 2, label: "item_" ++ $.id }',
    ...overJson(item, (items) =>
      items.map(({ id, value }) => ({ id, doubled: value * 2, label: `item_${id}` })),
    ),
  },
  'json-stream': {
    count: 50_000,
    script: 'output application/json --- payload map { id: $.id, name: $.name }',
    ...overJson(item, (items) => items.map(({ id, name }) => ({ id, name }))),
  },
  'group-by': {
    count: 50_000,
    script: 'output application/json --- payload groupBy ($.value mod 10)',
    ...overJson(item, (items) => Object.fromEntries(groupsOf(items, ({ value }) => value % 10))),
  },
};
