// Workloads that are mostly reading or writing.
import { CSV_TYPE, cents, contact, csvCells, csvOf, listOf, order, overJson, sale } from './records.mjs';

const indented = (value) => JSON.stringify(value, null, 2);
const xmlText = (text) => text.replace(/[&<]/g, (found) => (found === '&' ? '&amp;' : '&lt;'));
const csvText = (value) => `${value ?? ''}`.replace(/[",\\\n]/g, '\\$&');

function wideRow(id) {
  const customFields = listOf(52, (column) => [
    `custom${column}`,
    column % 3 ? `v${(id + column) % 997}` : '',
  ]);
  return { ...contact(id), ...Object.fromEntries(customFields) };
}

function soapAccount(id) {
  const { lastName, email, city } = contact(id);
  return `
      <crm:account id="A${id}" type="${id % 3 ? 'customer' : 'partner'}">
        <crm:name>${lastName} &amp; Sons</crm:name>
        <crm:email>${email}</crm:email>
        <crm:address><geo:street>${id} Mill Lane</geo:street><geo:city>${city}</geo:city></crm:address>
        <crm:balance currency="EUR">${sale(id).price}</crm:balance>
      </crm:account>`;
}

const SOAP_ACCOUNT =
  /<crm:account id="(.*?)" type="(.*?)">.*?<crm:name>(.*?)<.*?<geo:city>(.*?)<.*?currency="(.*?)">(.*?)</gs;

function yamlService(id) {
  return `- name: service-${id}\n  city: ${contact(id).city}\n  replicas: ${id % 9}\n  limits:\n    cpu: 0.5\n    memory: "${id % 64}Gi"\n`;
}

const YAML_SERVICE = /- name: (.*)\n.*\n {2}replicas: (.*)\n.*\n.*\n {4}memory: "(.*)"/g;

export const FORMAT_WORKLOADS = {
  'wide CSV': {
    count: 40_000,
    type: CSV_TYPE,
    input: (count) => csvOf(listOf(count, wideRow)),
    script: `output application/json ---
      payload filter ($.active == "true") map {
        ExternalId: $.id, Name: $.firstName ++ " " ++ $.lastName, Email: $.email, City: $.city,
        Segment: $.custom7, Region: $.custom20, Owner: $.custom50
      }`,
    byHand: (text) =>
      indented(
        csvCells(text)
          .filter((row) => row[7] === 'true')
          .map((row) => ({
            ExternalId: row[0],
            Name: `${row[1]} ${row[2]}`,
            Email: row[3],
            City: row[5],
            Segment: row[14],
            Region: row[27],
            Owner: row[57],
          })),
      ),
  },
  'nested JSON': {
    count: 30_000,
    script: `output application/json ---
      payload flatMap (order) -> order.lines map (line, index) -> {
        order: order.number, line: index + 1, sku: line.sku, amount: line.quantity * line.price,
        shipTo: { name: order.customer.name, city: order.customer.address.city }
      }`,
    ...overJson(order, (orders) =>
      orders.flatMap(({ number, customer, lines }) =>
        lines.map((line, index) => ({
          order: number,
          line: index + 1,
          sku: line.sku,
          amount: cents(line.quantity * line.price) / 100,
          shipTo: { name: customer.name, city: customer.address.city },
        })),
      ),
    ),
  },
  'namespaced XML': {
    count: 30_000,
    type: 'application/xml',
    input: (count) => `<?xml version="1.0" encoding="UTF-8"?>
      <soap:Envelope xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/"><soap:Body>
      <crm:accounts xmlns:crm="urn:crm" xmlns:geo="urn:geo">${listOf(count, soapAccount).join('')}
      </crm:accounts></soap:Body></soap:Envelope>`,
    script: `ns soap http://schemas.xmlsoap.org/soap/envelope/
      ns crm urn:crm
      ns geo urn:geo
      output application/json ---
      payload.soap#Envelope.soap#Body.crm#accounts.*crm#account map {
        id: $.@id, kind: $.@"type", name: $.crm#name, city: $.crm#address.geo#city,
        currency: $.crm#balance.@currency, balance: $.crm#balance as Number
      }`,
    byHand: (text) =>
      indented(
        Array.from(text.matchAll(SOAP_ACCOUNT), ([, id, kind, name, city, currency, balance]) => ({
          id,
          kind,
          name: name.replaceAll('&amp;', '&'),
          city,
          currency,
          balance: Number(balance),
        })),
      ),
  },
  YAML: {
    count: 20_000,
    type: 'application/yaml',
    input: (count) => listOf(count, yamlService).join(''),
    script:
      'output application/json --- payload map { name: $.name, replicas: $.replicas, memory: $.limits.memory }',
    byHand: (text) =>
      indented(
        Array.from(text.matchAll(YAML_SERVICE), ([, name, replicas, memory]) => ({
          name,
          replicas: Number(replicas),
          memory,
        })),
      ),
  },
  'XML output': {
    count: 30_000,
    ...overJson(order),
    script: `ns erp urn:erp
      output application/xml indent=false, writeDeclaration=false ---
      erp#orders: {(payload map (order) -> erp#order @(number: order.number): {
        customer: order.customer.name,
        city: order.customer.address.city,
        lines: {(order.lines map line @(sku: $.sku): { quantity: $.quantity, price: $.price })}
      })}`,
    byHand(text) {
      const lineXml = ({ sku, quantity, price }) =>
        `<line sku="${xmlText(sku)}"><quantity>${quantity}</quantity><price>${price}</price></line>`;
      const orderXml = ({ number, customer, lines }) =>
        `<erp:order number="${xmlText(number)}"><customer>${xmlText(customer.name)}</customer>` +
        `<city>${xmlText(customer.address.city)}</city><lines>${lines.map(lineXml).join('')}</lines></erp:order>`;
      return `<erp:orders xmlns:erp="urn:erp">${JSON.parse(text).map(orderXml).join('')}</erp:orders>`;
    },
  },
  'CSV output': {
    count: 80_000,
    ...overJson(contact),
    script: `output application/csv ---
      payload map {
        Id: $.id, Name: "$($.lastName), $($.firstName)", Email: $.email, Phone: $.phone, Title: $.title,
        Active: if ($.active) "Y" else "N"
      }`,
    byHand(text) {
      const rows = JSON.parse(text).map(({ id, lastName, firstName, email, phone, title, active }) =>
        [id, `${lastName}, ${firstName}`, email, phone, title, active ? 'Y' : 'N'].map(csvText).join(','),
      );
      return `Id,Name,Email,Phone,Title,Active\n${rows.join('\n')}\n`;
    },
  },
};
