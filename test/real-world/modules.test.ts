import { randomBytes } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import { unzipSync, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { runProcessors } from '../support/app.ts';

describe('compression', () => {
  const operation = (name, kind, format, inside = '') =>
    `<compression:${name}>${inside}<compression:${kind}><compression:${format}-${kind}/></compression:${kind}></compression:${name}>`;
  const extract = operation('extract', 'extractor', 'zip');
  const bytes = (text) => Buffer.from(text);

  test.each(['gzip', 'zip'])('%s gives back content that is too large for memory', async (format) => {
    const payload = randomBytes(3 << 20);
    const steps =
      operation('compress', 'compressor', format) + operation('decompress', 'decompressor', format);
    expect(payload.equals((await runProcessors(steps, { payload })).bytes)).toBe(true);
  });

  test('others can read what it writes', async () => {
    const gzipped = await runProcessors(operation('compress', 'compressor', 'gzip'), { payload: 'Zoë' });
    expect(gunzipSync(gzipped.bytes).toString()).toBe('Zoë');
    const entries = `<compression:entries>#[{'é/a.txt': 'Zoë', 'b.csv': payload}]</compression:entries>`;
    const zipped = await runProcessors(operation('archive', 'archiver', 'zip', entries), {
      payload: '"n"\r\n1',
      mimeType: 'application/csv',
    });
    const files = Object.entries(unzipSync(zipped.bytes)).map(([name, content]) => [
      name,
      bytes(content).toString(),
    ]);
    expect(files).toEqual([
      ['é/a.txt', 'Zoë'],
      ['b.csv', '"n"\r\n1'],
    ]);
  });

  test("it reads others' archives", async () => {
    const payload = zipSync({ folder: { 'a.txt': bytes('one') }, 'b.txt': [bytes('two'), { level: 0 }] });
    expect((await runProcessors(extract, { payload })).payload).toEqual({
      'folder/a.txt': bytes('one'),
      'b.txt': bytes('two'),
    });
    await expect(runProcessors(operation('decompress', 'decompressor', 'zip'), { payload })).rejects.toThrow(
      'holds 2 files',
    );
  });

  test('a damaged or cut archive is an error', async () => {
    const whole = bytes(zipSync({ a: [bytes('content'), { level: 0 }] }));
    await expect(runProcessors(extract, { payload: whole.subarray(0, 50) })).rejects.toThrow(
      'cannot be read',
    );
    whole[whole.indexOf('content')] = 0;
    await expect(runProcessors(extract, { payload: whole })).rejects.toThrow('checksum of a');
    const cut = gzipSync(randomBytes(1000)).subarray(0, 500);
    await expect(
      runProcessors(operation('decompress', 'decompressor', 'gzip'), { payload: cut }),
    ).rejects.toThrow('cannot be read');
  });
});

describe('logging', () => {
  test('a correlation id holds inside its scope, and logging variables until they are removed', async () => {
    const { logs } = await runProcessors(
      `<tracing:with-correlation-id correlationId="#[correlationId ++ '-1']"><logger message="#[correlationId]"/></tracing:with-correlation-id>
      <tracing:set-logging-variable variableName="a" value="#[payload.n]"/><tracing:set-logging-variable variableName="b" value="2"/>
      <logger message="#[correlationId]"/><tracing:remove-logging-variable variableName="a"/><logger message="m"/>
      <tracing:clear-logging-variables/><logger message="end"/>`,
      { correlationId: 'c', payload: '{"n":"x"}', mimeType: 'application/json' },
    );
    expect(logs.slice(-4)).toEqual(['c-1', '{a=x, b=2} c', '{b=2} m', 'end']);
  });

  const globals =
    '<json-logger:config name="log" environment="dev" disabledFields="elapsed" contentFieldsDataMasking="pin, $.cards[*].number"/>';
  const secretive = { name: 'Ann', login: { pin: 1234 }, cards: [{ number: '4111', kind: 'v' }] };
  const shown = { name: 'Ann', login: { pin: '****' }, cards: [{ number: '****', kind: 'v' }] };

  test.each([
    ['JSON', { payload: JSON.stringify(secretive), mimeType: 'application/json' }],
    ['a Java value', { payload: secretive }],
  ])('the JSON logger masks %s', async (_, input) => {
    const { logs } = await runProcessors(
      '<json-logger:logger config-ref="log" message="Got it" tracePoint="END"/>',
      input,
      { globals },
    );
    const entry = JSON.parse(logs.at(-1));
    expect(entry).toMatchObject({
      message: 'Got it',
      tracePoint: 'END',
      environment: 'dev',
      content: { payload: shown },
    });
    expect(entry).not.toHaveProperty('elapsed');
  });

  test('the JSON logger shows other formats as text, and its scope logs both ends', async () => {
    const { logs } = await runProcessors(
      '<json-logger:logger-scope configurationRef="log"><json-logger:logger config-ref="log" message="m"/></json-logger:logger-scope>',
      { payload: '<a>1</a>', mimeType: 'application/xml' },
      { globals },
    );
    expect(logs.slice(-3).map((line) => JSON.parse(line))).toMatchObject([
      { tracePoint: 'OUTBOUND_REQUEST_SCOPE_BEFORE' },
      { content: { payload: '<a>1</a>' } },
      { tracePoint: 'OUTBOUND_REQUEST_SCOPE_AFTER' },
    ]);
  });
});
