// Just enough of SQL Server's protocol (MS-TDS) to log a client in and answer it. It runs no SQL, and has no TLS.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { onTestFinished } from 'vitest';

const PRELOGIN = 0x12;
const LOGIN = 0x10;
const HEADER_BYTES = 8;
/** Small, so that values are cut in two. */
const REPLY_PACKET_BYTES = 7;

export const hex = (text: string) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const name = (text: string) => Buffer.concat([Buffer.of(text.length), Buffer.from(text, 'utf16le')]);

/** A version, and "encryption is not supported". */
const NO_TLS = hex('00 000b 0006  01 0011 0001  ff  0f00 0000 0000  02');
const LOGGED_IN = hex('ad 0a00 01 74000004 00 0f000000');
const COLLATION = hex('e3 0800 07 05 0904d00034 00');
const DONE = hex('fd 0000 0000 0000000000000000');

/** Each field is its column's name, its type and its value, the last two as they are on the wire. */
export function rowOf(fields: [column: string, type: string, value: string][]) {
  const columns = fields.flatMap(([column, type]) => [hex('00000000 0100'), hex(type), name(column)]);
  const values = fields.map(([, , value]) => hex(value));
  return Buffer.concat([Buffer.of(0x81, fields.length, 0), ...columns, hex('d1'), ...values]);
}

export function outputOf(parameter: string, type: string, value: string) {
  return Buffer.concat([hex('ac 0000'), name(parameter), hex('01 00000000 0100'), hex(type), hex(value)]);
}

function packetsOf(reply: Buffer) {
  const packets = [];
  for (let start = 0; start < reply.length; start += REPLY_PACKET_BYTES) {
    const body = reply.subarray(start, start + REPLY_PACKET_BYTES);
    const isLast = start + body.length === reply.length;
    packets.push(Buffer.of(4, Number(isLast), 0, HEADER_BYTES + body.length, 0, 0, 0, 0), body);
  }
  return Buffer.concat(packets);
}

/** Answers each statement with `reply`. */
export async function sqlServerFake(reply = Buffer.alloc(0)) {
  const logins: Buffer[] = [];
  const statements: Buffer[] = [];
  const server = createServer((socket) => {
    let isSetUp = false;
    function answer(type: number, message: Buffer) {
      if (type === PRELOGIN) return NO_TLS;
      if (type === LOGIN) {
        logins.push(message);
        return Buffer.concat([COLLATION, LOGGED_IN, DONE]);
      }
      if (!isSetUp) {
        isSetUp = true;
        return DONE;
      }
      statements.push(message);
      return Buffer.concat([reply, DONE]);
    }
    socket.on('data', (packet) => socket.write(packetsOf(answer(packet[0], packet.subarray(HEADER_BYTES)))));
    socket.on('error', () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address();
  return { logins, statements, port, url: `jdbc:sqlserver://127.0.0.1:${port};user=app;password=secret` };
}
