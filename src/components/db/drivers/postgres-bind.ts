// The protocol's Bind message. The driver's own spends most of a bulk insert making and copying short strings.
import { writeNumber } from '../../../formats/io/number-output.ts';
import { Output, SHORT_TEXT } from '../../../formats/io/output.ts';
import type { Value } from '../../../values/value.ts';
import { queryFailed } from '../errors.ts';
import { parameterText } from './postgres-values.ts';

const MOST_PARAMETERS = 65_535;
const NULL_LENGTH = -1;
const BINARY_FORMAT = 1;
/** Room for a length, and then for short text or any double written out in digits. */
const ROOM = 512;
/** The format of each result column: none is given, so all are text. */
const RESULTS_AS_TEXT = Buffer.alloc(2);

/** What follows the statement's name: each value's format, the values, and the format of the results. */
export function encodeParameters(values: readonly Value[]): Buffer[] {
  if (values.length > MOST_PARAMETERS) {
    throw queryFailed(
      `PostgreSQL takes at most ${MOST_PARAMETERS} parameters, and this has ${values.length}`,
    );
  }
  const formats = Buffer.allocUnsafe(2 + 2 * values.length + 2).fill(0);
  formats.writeUInt16BE(values.length, 0);
  formats.writeUInt16BE(values.length, formats.length - 2);
  const chunks: Buffer[] = [formats];
  const output = new Output({ append: (bytes) => chunks.push(Buffer.from(bytes)) });

  for (let index = 0; index < values.length; index++) {
    const value = values[index]!;
    const parameter = typeof value === 'number' ? value : parameterText(value);
    output.reserve(ROOM);
    const lengthAt = output.position;
    const start = lengthAt + 4;
    output.position = start;
    if (parameter === null) {
      output.bytes.writeInt32BE(NULL_LENGTH, lengthAt);
    } else if (typeof parameter === 'number') {
      writeNumber(output, parameter);
      output.bytes.writeInt32BE(output.position - start, lengthAt);
    } else if (typeof parameter === 'string' && parameter.length <= SHORT_TEXT) {
      output.text(parameter);
      output.bytes.writeInt32BE(output.position - start, lengthAt);
    } else {
      const bytes = typeof parameter === 'string' ? Buffer.from(parameter) : parameter;
      if (bytes === parameter) formats.writeUInt16BE(BINARY_FORMAT, 2 + 2 * index);
      output.bytes.writeInt32BE(bytes.length, lengthAt);
      output.flush();
      chunks.push(bytes);
    }
  }
  output.flush();
  chunks.push(RESULTS_AS_TEXT);
  return chunks;
}

/** Binds a prepared statement to the unnamed portal. */
export function bindMessage(statement: string, parameters: readonly Buffer[]): Buffer {
  // The type, room for the length, and the names of the portal and the statement.
  const message = Buffer.concat([Buffer.from(`B????\0${statement}\0`), ...parameters]);
  message.writeInt32BE(message.length - 1, 1);
  return message;
}
