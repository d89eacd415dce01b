import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Reader, Writer } from '../../src/components/jms/openwire/bytes.ts';
import { FrameReader, writeFrame } from '../../src/components/jms/openwire/codec.ts';
import { LAYOUTS } from '../../src/components/jms/openwire/commands.ts';
import { fromWire } from '../../src/components/jms/openwire/messages.ts';
import { readPrimitive, writePrimitive } from '../../src/components/jms/openwire/primitives.ts';
import { fromJs, toJs } from '../../src/formats/index.ts';
import { DataError } from '../../src/values/data-error.ts';
import { startTestApp } from '../support/app.ts';
import { jmsConfig, to } from './jms-contract.ts';

const SEEDED = { seed: 6, numRuns: 300 };
const LIMIT = 1 << 20;

const anyText = fc
  .array(fc.oneof(fc.nat(0x7f), fc.nat(0xffff)), { maxLength: 80, size: 'max' })
  .map((units) => String.fromCharCode(...units));
const anyBytes = fc.uint8Array().map((bytes) => Buffer.from(bytes));
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined });

function structures(depth: number) {
  const inner = depth > 0 ? structures(depth - 1) : undefined;
  const fields = {
    flag: fc.boolean(),
    byte: fc.nat(255),
    int: fc.integer(),
    long: fc.maxSafeInteger(),
    magic: fc.constant('ActiveMQ'),
    text: maybe(anyText),
    bytes: maybe(anyBytes),
    nested: inner ? maybe(inner) : fc.constant(undefined),
    list: inner ? maybe(fc.array(inner, { maxLength: 2 })) : fc.constant(undefined),
    failure: maybe(fc.record({ className: anyText, message: anyText })),
  };
  return fc.oneof(
    ...Object.entries(LAYOUTS).map(([kind, [, layout]]) =>
      fc.record({
        kind: fc.constant(kind),
        ...Object.fromEntries(Object.entries(layout).map(([name, type]) => [name, fields[type]])),
      }),
    ),
  );
}

function framed(commands) {
  const writer = new Writer();
  for (const command of commands) writeFrame(writer, command, LIMIT);
  return writer.result();
}

function unframed(bytes: Buffer, chunkSize = bytes.length) {
  const commands = [];
  const frames = new FrameReader(LIMIT);
  for (let start = 0; start < bytes.length; start += chunkSize)
    frames.push(bytes.subarray(start, start + chunkSize), (command) => commands.push(command));
  return commands;
}

test('commands survive the wire, however it is cut into chunks', () => {
  fc.assert(
    fc.property(
      fc.array(structures(1), { maxLength: 3 }),
      fc.integer({ min: 1, max: 500 }),
      (commands, chunkSize) => {
        expect(unframed(framed(commands), chunkSize)).toEqual(commands);
      },
    ),
    SEEDED,
  );
});

test('a damaged frame is read or refused, and never crashes the reader', () => {
  let refused = 0;
  fc.assert(
    fc.property(
      structures(1),
      fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1 }),
      (command, damage) => {
        const bytes = framed([command]);
        for (const [place, byte] of damage) bytes[place % bytes.length] = byte;
        try {
          unframed(bytes);
        } catch (error) {
          expect(error).toBeInstanceOf(DataError);
          refused++;
        }
      },
    ),
    SEEDED,
  );
  expect(refused).toBeGreaterThan(50);
});

test('typed values survive the wire', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constant(null),
      fc.boolean(),
      anyText,
      anyBytes,
      fc.maxSafeInteger(),
      fc.bigInt({ min: 2n ** 53n + 1n, max: 2n ** 63n - 1n }),
      fc.double({ min: -1e15, max: 1e15, noNaN: true, noInteger: true }),
      fc.array(tie('value')),
      fc.dictionary(fc.stringMatching(/^[a-zé]+$/), tie('value')),
    ),
  }));
  fc.assert(
    fc.property(value, (original) => {
      const writer = new Writer();
      writePrimitive(writer, fromJs(original));
      expect(toJs(readPrimitive(new Reader(writer.result())))).toEqual(toJs(fromJs(original)));
    }),
    SEEDED,
  );
});

test('a garbled body is handed over as bytes', () => {
  const content = Buffer.from([0, 0, 0, 1, 0, 1, 97, 99]);
  const parts = [];
  const wire = {
    kind: 'mapMessage',
    content,
    destination: { kind: 'queue', name: 'q' },
    messageId: { textView: 'ID:1' },
  };
  expect(toJs(fromWire(wire, (part) => parts.push(part)).body)).toEqual(content);
  expect(parts).toEqual(['body']);
});

const greeting = (version: number) =>
  framed([{ kind: 'wireFormatInfo', magic: 'ActiveMQ', version, properties: Buffer.alloc(4) }]);

test.each([
  [Buffer.from('HTTP/1.1 400 Bad Request\r\n\r\n'), 'Is this its OpenWire port'],
  [greeting(6), 'it speaks OpenWire 6'],
  [
    Buffer.concat([greeting(12), Buffer.from([0x7f, 0, 0, 0])]),
    'it has 2130706432 bytes, and the limit is 104857600',
  ],
  [Buffer.concat([greeting(12), Buffer.from([0, 0, 0, 2, 21, 0])]), 'a field runs past the end of its frame'],
  [Buffer.concat([greeting(12), Buffer.from([0, 0, 0, 1, 99])]), 'the unknown type 99'],
  [Buffer.alloc(0), 'did not answer within 1500 ms'],
])('a server that does not speak OpenWire is hung up on: %#', async (bytes, message) => {
  const closings = [];
  const server = createServer((socket) => {
    closings.push(new Promise((resolve) => socket.on('close', resolve)));
    socket
      .on('error', () => {})
      .resume()
      .write(bytes);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `tcp://127.0.0.1:${(server.address() as AddressInfo).port}?connectionTimeout=1500`;
  const { app } = await startTestApp(
    `${jmsConfig({ url })}<flow name="send"><jms:publish ${to('q')}/></flow>`,
  );
  await expect(app.trigger('send', { payload: 'x' })).rejects.toMatchObject({
    type: { identifier: 'CONNECTIVITY' },
    message: expect.stringContaining(message),
  });
  await Promise.all(closings);
});
