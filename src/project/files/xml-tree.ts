import type { SaxesTagNS } from 'saxes';
import type { Location } from '../../engine/location.ts';
import { messageOf } from '../../engine/mule-error.ts';
import { decodeText } from '../../values/charset.ts';
import { onDemand } from '../../values/on-demand.ts';
import type { Resource } from './class-path.ts';
import { standardName } from './namespaces.ts';

const saxes = onDemand<typeof import('saxes')>('saxes');

const MAX_DEPTH = 200;
const MAX_ELEMENTS = 100_000;
const ATTRIBUTE_START = /([^\s=<]+)\s*=\s*(?:"[^"]*"|'[^']*')/g;
const CDATA_START = '<![CDATA[';

export interface XmlText {
  readonly text: string;
  /** Of the text's first character. */
  readonly location: Location;
}

export interface XmlNode {
  /** With the namespace's standard prefix. */
  readonly name: string;
  readonly location: Location;
  readonly attributes: Map<string, XmlText>;
  readonly children: XmlNode[];
  /** Absent if there is only white space. */
  text: XmlText | undefined;
}

export class MalformedXml extends Error {
  readonly location: Location;

  constructor(message: string, location: Location) {
    super(message);
    this.location = location;
  }
}

export function parseXml(resource: Resource): XmlNode {
  return new TreeBuilder(resource.file, decodeXml(resource.bytes)).build();
}

/** By the byte-order mark or the declaration, as the XML standard has it. */
export function decodeXml(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const head = buffer.toString('latin1', 0, 200);
  const declared = /^<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)/.exec(head)?.[1];
  const charset = /^(\xff\xfe|\xfe\xff)/.test(head) ? 'UTF-16' : declared?.replace(/^utf-?16.*/i, 'UTF-8');
  return decodeText(buffer, charset)
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n');
}

class TreeBuilder {
  private readonly parser = new (saxes().SaxesParser)({ xmlns: true, position: true });
  private readonly file: string;
  private readonly source: string;
  private readonly lineStarts: number[] = [0];
  private readonly open: XmlNode[] = [];
  private root: XmlNode | undefined = undefined;
  /** Editors leave blank lines above the declaration, where the standard allows none. */
  private readonly skipped: number;
  private markupEnd = 0;
  private elementCount = 0;

  constructor(file: string, source: string) {
    this.file = file;
    this.source = source;
    this.skipped = source.length - source.trimStart().length;
    for (let end = source.indexOf('\n'); end >= 0; end = source.indexOf('\n', end + 1)) {
      this.lineStarts.push(end + 1);
    }
  }

  private get offset(): number {
    return this.parser.position + this.skipped;
  }

  build(): XmlNode {
    this.parser.on('opentag', (tag) => this.openElement(tag));
    this.parser.on('closetag', () => this.closeElement());
    this.parser.on('text', (text) => this.addText(text, this.markupEnd));
    this.parser.on('cdata', (text) => {
      this.addText(text, this.source.indexOf(CDATA_START, this.markupEnd) + CDATA_START.length, true);
      this.markupEnd = this.offset;
    });
    try {
      this.parser.write(this.source.slice(this.skipped)).close();
    } catch (error) {
      if (error instanceof MalformedXml) throw error;
      const reason = messageOf(error).replace(/^\d+:\d+: /, '');
      const inside = this.open.at(-1);
      const context = inside ? ` (inside <${inside.name}> from line ${inside.location.line})` : '';
      const location = this.locationAt(Math.min(this.offset, this.source.length) - 1);
      throw new MalformedXml(`Malformed XML${context}: ${reason}`, location);
    }
    return this.root!;
  }

  private openElement(tag: SaxesTagNS): void {
    const start = this.source.lastIndexOf('<', this.offset - 1);
    const location = this.locationAt(start);
    if (this.open.length === MAX_DEPTH)
      throw new MalformedXml(`Elements nest more than ${MAX_DEPTH} deep.`, location);
    if (++this.elementCount > MAX_ELEMENTS) {
      throw new MalformedXml(`The file has more than ${MAX_ELEMENTS} elements. Split it.`, location);
    }
    const node: XmlNode = {
      name: standardName(tag.uri, tag.local),
      location,
      attributes: this.attributesOf(tag, start),
      children: [],
      text: undefined,
    };
    this.open.at(-1)?.children.push(node);
    this.open.push(node);
    this.root ??= node;
    this.markupEnd = this.offset;
  }

  private closeElement(): void {
    const node = this.open.pop()!;
    if (node.text?.text.trim() === '') node.text = undefined;
    this.markupEnd = this.offset;
  }

  private attributesOf(tag: SaxesTagNS, start: number): Map<string, XmlText> {
    const attributes = new Map<string, XmlText>();
    for (const match of this.source.slice(start, this.offset).matchAll(ATTRIBUTE_START)) {
      const { name, prefix, uri, local, value } = tag.attributes[match[1]!]!;
      if (name === 'xmlns' || prefix === 'xmlns') continue;
      const location = this.locationAt(start + match.index + match[0].search(/["']/) + 1);
      attributes.set(standardName(uri, local), { text: value, location });
    }
    return attributes;
  }

  /** The indentation before a CDATA section is not part of the text. */
  private addText(text: string, start: number, isCdata = false): void {
    const node = this.open.at(-1);
    if (!node) return;
    const earlier = isCdata && node.text?.text.trim() === '' ? undefined : node.text;
    node.text = { text: (earlier?.text ?? '') + text, location: earlier?.location ?? this.locationAt(start) };
  }

  private locationAt(offset: number): Location {
    let line = 0;
    for (let last = this.lineStarts.length - 1; line < last; ) {
      const middle = (line + last + 1) >> 1;
      if (this.lineStarts[middle]! <= offset) line = middle;
      else last = middle - 1;
    }
    return { file: this.file, line: line + 1, column: Math.max(offset - this.lineStarts[line]!, 0) + 1 };
  }
}

/** The node and all that are inside it, in written order. */
export function descendantsOf(node: XmlNode, found: XmlNode[] = []): XmlNode[] {
  found.push(node);
  for (const child of node.children) descendantsOf(child, found);
  return found;
}
