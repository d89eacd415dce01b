// The protocol's Bind message. The driver's own spends most of a bulk insert making and copying short strings.
import { writeNumber } from '../../../formats/io/number-output.ts';
import { Output, SHORT_TEXT } from '../../../formats/io/output.ts';
import type { Value } from '../../../values/value.ts';
import { queryFailed } from '../errors.ts';
import { parameterText } from './postgres-values.ts';

const BIND = 0x42;
const MOST_PARAMETERS = 65_535;
const NULL_LENGTH = -1;
const BINARY_FORMAT = 1;
/** Room for a length, and then for short text or any double written out in digits. */
const ROOM = 512;

/** What follows the statement's name: each value's format, the values, and a request for results as text. */
export function encodeParameters(values: readonly Value[]): Buffer[] {
  if (values.length > MOST_PARAMETERS) {
    throw queryFailed(
      `PostgreSQL takes at most ${MOST_PARAMETERS} parameters, and this has ${values.length}`,
    );
  }
  const formats = Buffer.alloc(2 + 2 * values.length + 2);
  formats.writeUInt16BE(values.length, 0);
  formats.writeUInt16BE(values.length, formats.length - 2);
  const chunks: Buffer[] = [formats];
  const output = new Output({ append: (bytes) => chunks.push(Buffer.from(bytes)) });

  for (let index = 0; index < values.length; index++) {
    const value = values[index]!;
    const parameter = typeof value === 'number' ? value : parameterText(value);
    output.reserve(ROOM);
    const start = output.position + 4;
    output.position = start;
    if (parameter === null) {
      output.bytes.writeInt32BE(NULL_LENGTH, start - 4);
    } else if (
      typeof parameter === 'number' ||
      (typeof parameter === 'string' && parameter.length <= SHORT_TEXT)
    ) {
      if (typeof parameter === 'number') writeNumber(output, parameter);
      else output.text(parameter);
      output.bytes.writeInt32BE(output.position - start, start - 4);
    } else {
      const bytes = typeof parameter === 'string' ? Buffer.from(parameter) : parameter;
      if (bytes === parameter) formats.writeUInt16BE(BINARY_FORMAT, 2 + 2 * index);
      output.bytes.writeInt32BE(bytes.length, start - 4);
      output.flush();
      chunks.push(bytes);
    }
  }
  output.flush();
  return [...chunks, Buffer.alloc(2)];
}

/** Binds a prepared statement to the unnamed portal. */
export function bindMessage(statement: string, parameters: readonly Buffer[]): Buffer {
  const message = Buffer.concat([Buffer.alloc(5), Buffer.from(`\0${statement}\0`), ...parameters]);
  message[0] = BIND;
  message.writeInt32BE(message.length - 1, 1);
  return message;
}
