// What goes over the wire: refusals, and JSON whose numbers keep every digit.

/** A request that Salesforce turns down as a whole. */
export class Refusal extends Error {
  constructor(status, code, message) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export const notFound = () => new Refusal(404, 'NOT_FOUND', 'The requested resource does not exist');

const MARK = '\u0000';

export class Numeral {
  constructor(digits) {
    this.digits = digits;
  }

  toString() {
    return this.digits;
  }

  toJSON() {
    return MARK + this.digits;
  }
}

export function parseJson(text) {
  const marked = text.replace(/"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g, (token, digits) =>
    digits ? `"\\u0000${digits}"` : token,
  );
  try {
    return JSON.parse(marked, (_, value) => (value?.[0] === MARK ? new Numeral(value.slice(1)) : value));
  } catch (error) {
    throw new Refusal(400, 'JSON_PARSER_ERROR', error.message);
  }
}

export function jsonText(value) {
  return JSON.stringify(value).replace(/"\\u0000([\d.eE+-]+)"/g, '$1');
}
