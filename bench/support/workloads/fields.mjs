// Workloads that are mostly work on single fields.
import { CSV_TYPE, cents, contact, csvCells, csvOf, listOf, order, overJson, sale } from './records.mjs';

const DAY_MILLIS = 86_400_000;
const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const grouped = (amount) => amount.toFixed(2).replace(/\B(?=(\d{3})+\.)/g, ',');

function invoice(id) {
  const { placed } = sale(id);
  const [year, month, day] = placed.slice(0, 10).split('-');
  return { id, issued: `${day}/${month}/${year} ${placed.slice(11, 19)}`, due: year + month + day, placed };
}

function invoiceDates([id, issued, due, placed]) {
  const dueAt = Date.UTC(due.slice(0, 4), due.slice(4, 6) - 1, due.slice(6));
  const inIndia = new Date(Date.parse(placed) + 5.5 * 3_600_000).toISOString();
  return {
    id,
    issued: `${issued.slice(6, 10)}-${issued.slice(3, 5)}-${issued.slice(0, 2)}T${issued.slice(11)}`,
    reminder: new Date(dueAt + 30 * DAY_MILLIS).toISOString().slice(0, 10),
    local: `${inIndia.slice(8, 10)} ${MONTHS[inIndia.slice(5, 7) - 1]} ${inIndia.slice(0, 4)} ${inIndia.slice(11, 16)}`,
  };
}

export const FIELD_WORKLOADS = {
  dates: {
    count: 60_000,
    type: CSV_TYPE,
    input: (count) => csvOf(listOf(count, invoice)),
    script: `output application/json ---
      payload map {
        id: $.id,
        issued: $.issued as LocalDateTime {format: "dd/MM/yyyy HH:mm:ss"} as String {format: "yyyy-MM-dd'T'HH:mm:ss"},
        reminder: ($.due as Date {format: "yyyyMMdd"} + |P30D|) as String {format: "yyyy-MM-dd"},
        local: ($.placed as DateTime >> "Asia/Kolkata") as String {format: "dd MMM yyyy HH:mm"}
      }`,
    byHand: (text) => JSON.stringify(csvCells(text).map(invoiceDates), null, 2),
  },
  money: {
    count: 30_000,
    script: `output application/json ---
      payload map (order) -> do {
        var net = sum(order.lines map $.quantity * $.price)
        ---
        {
          order: order.number,
          net: net as String {format: "#,##0.00"},
          tax: (net * 0.19) as String {format: "0.00"} as Number,
          average: round(net / sizeOf(order.lines) * 100) / 100
        }
      }`,
    ...overJson(order, (orders) =>
      orders.map(({ number, lines }) => {
        const net = lines.reduce((sum, line) => sum + line.quantity * cents(line.price), 0);
        return {
          order: number,
          net: grouped(net / 100),
          tax: Math.round((net * 19) / 100) / 100,
          average: Math.round(net / lines.length) / 100,
        };
      }),
    ),
  },
  'text and patterns': {
    count: 60_000,
    script: String.raw`import leftPad, substringAfter from dw::core::Strings
      output application/json ---
      payload map {
        key: leftPad($.id as String, 10, "0"),
        name: upper(trim($.lastName) replace "'" with ""),
        initial: $.firstName[0 to 0],
        phone: $.phone replace /[^0-9]/ with "",
        area: ($.phone match /\((\d+)\).*/)[1],
        domain: lower(substringAfter($.email, "@")),
        user: ($.email splitBy "@")[0] splitBy "." joinBy "_",
        valid: $.email matches /[\w.]+@\w+\.[a-z]{2,}/
      }`,
    ...overJson(contact, (contacts) =>
      contacts.map(({ id, firstName, lastName, phone, email }) => ({
        key: `${id}`.padStart(10, '0'),
        name: lastName.trim().replaceAll("'", '').toUpperCase(),
        initial: firstName.slice(0, 1),
        phone: phone.replace(/[^0-9]/g, ''),
        area: /^\((\d+)\).*$/.exec(phone)[1],
        domain: email.slice(email.indexOf('@') + 1).toLowerCase(),
        user: email.split('@')[0].split('.').join('_'),
        valid: /^[\w.]+@\w+\.[a-z]{2,}$/.test(email),
      })),
    ),
  },
  'functions and conditions': {
    count: 80_000,
    script: `fun clean(text: String | Null) = if (isEmpty(text)) "n/a" else trim(text)
      fun region(city: String) = city match {
        case "Leeds" -> "UK"
        case found if (["Lyon", "Utrecht"] contains found) -> "EU"
        else -> "Other"
      }
      output application/json ---
      payload map (person) -> {
        id: person.id, region: region(person.city), title: clean(person.title), fax: person.fax default "none",
        (phone: person.phone) if (person.active),
        (role: person.title) if (person.title != null)
      }`,
    ...overJson(contact, (contacts) =>
      contacts.map(({ id, city, title, fax, phone, active }) => ({
        id,
        region: city === 'Leeds' ? 'UK' : ['Lyon', 'Utrecht'].includes(city) ? 'EU' : 'Other',
        title: title ? title.trim() : 'n/a',
        fax: fax ?? 'none',
        phone: active ? phone : undefined,
        role: title ?? undefined,
      })),
    ),
  },
  'DataWeave 1.0': {
    count: 80_000,
    script: `%dw 1.0
      %output application/json
      %function label(sale) sale.account ++ "/" ++ (sale.id as :string)
      ---
      payload filter $.status != "VOID" map ((sale, index) -> {
        position: index,
        label: label(sale),
        status: lower sale.status,
        size: "bulk" when sale.quantity > 20 otherwise "single",
        day: sale.placed as :datetime as :string {format: "yyyy-MM-dd"}
      })`,
    ...overJson(
      (id) => sale(id),
      (sales) =>
        sales
          .filter(({ status }) => status !== 'VOID')
          .map((row, position) => ({
            position,
            label: `${row.account}/${row.id}`,
            status: row.status.toLowerCase(),
            size: row.quantity > 20 ? 'bulk' : 'single',
            day: new Date(row.placed).toISOString().slice(0, 10),
          })),
    ),
  },
};
