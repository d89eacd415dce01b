// In an ASCII transfer every line ends in CR LF on the wire.
import { EOL } from 'node:os';

export function* toWireLines(chunks: Iterable<Buffer>): Generator<Buffer> {
  for (const text of withWholeLineEnds(chunks)) yield Buffer.from(text.replace(/\r?\n/g, '\r\n'), 'latin1');
}

export function* fromWireLines(chunks: Iterable<Buffer>): Generator<Buffer> {
  for (const text of withWholeLineEnds(chunks)) yield Buffer.from(text.replaceAll('\r\n', EOL), 'latin1');
}

/** A CR at the end of a chunk is held back, in case the next begins with LF. */
function* withWholeLineEnds(chunks: Iterable<Buffer>): Generator<string> {
  let held = '';
  for (const chunk of chunks) {
    const text = held + chunk.toString('latin1');
    held = text.endsWith('\r') ? '\r' : '';
    yield held ? text.slice(0, -1) : text;
  }
  if (held) yield held;
}
