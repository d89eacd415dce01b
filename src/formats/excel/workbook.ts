import { posix } from 'node:path';
import { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { BINARY_TYPE } from '../../values/media-type.ts';
import { finish, type Steps } from '../../values/steps.ts';
import { Input } from '../io/input.ts';
import { XmlSource } from '../xml/parse.ts';
import { decodeCellText, type TimeKind } from './cells.ts';
import { unpack } from './unpack.ts';

/** Elements are named without their prefix. */
export interface PartHandlers {
  open(name: string, attributes: Record<string, string | undefined>): void;
  /** `text` is what the element directly ends with. */
  close?(name: string, text: string): void;
}

export interface SheetPart {
  readonly name: string;
  readonly path: string;
}

/** An `.xlsx` file, unpacked, with what its sheets share. */
export class Workbook {
  readonly sheets: SheetPart[] = [];
  readonly strings: string[] = [];
  /** By style: what kind of time its numbers stand for, if any. */
  readonly timeKinds: (TimeKind | undefined)[] = [];
  is1904 = false;
  private readonly origin: string | undefined;
  private readonly parts: ReadonlyMap<string, Binary>;

  constructor({ body, origin }: Content, checksExpansion: boolean) {
    this.origin = origin;
    if (!(body instanceof Binary) || body.bytes(0, 2).toString() !== 'PK') {
      throw this.error(
        'it is not an .xlsx file. Save an .xls or password-protected workbook as a plain .xlsx',
      );
    }
    this.parts = unpack(body, checksExpansion, (problem) => this.error(problem));
    this.readSheetList();
    if (this.parts.has('xl/sharedstrings.xml')) this.readStrings();
    if (this.parts.has('xl/styles.xml')) this.readStyles();
  }

  part(path: string): Binary {
    const part = this.parts.get(path.toLowerCase());
    if (part === undefined) throw this.error(`it has no part ${path}. Is it cut short, or not a workbook?`);
    return part;
  }

  parse(path: string, handlers: PartHandlers): Steps {
    const source = new XmlSource();
    let text = '';
    const addText = (piece: string): void => {
      text += piece;
    };
    source.parser.on('text', addText);
    source.parser.on('cdata', addText);
    source.parser.on('opentag', (tag) => {
      text = '';
      handlers.open(localName(tag.name), tag.attributes as Record<string, string>);
    });
    source.parser.on('closetag', (tag) => handlers.close?.(localName(tag.name), text));
    const content = new Content(this.part(path), BINARY_TYPE, this.origin);
    return source.parse(new Input(content, `Excel part ${path}`));
  }

  error(problem: string): DataError {
    return new DataError(`Cannot read Excel data${this.origin ? ` in ${this.origin}` : ''}: ${problem}`);
  }

  private readSheetList(): void {
    const targets = new Map<string | undefined, string>();
    const addTarget: PartHandlers['open'] = (_, { Id, Target = '' }) => {
      targets.set(Id, posix.resolve('/xl', Target).slice(1));
    };
    finish(this.parse('xl/_rels/workbook.xml.rels', { open: addTarget }));
    const addSheet: PartHandlers['open'] = (element, attributes) => {
      if (element === 'workbookPr') this.is1904 = /^(1|true)$/.test(attributes.date1904 ?? '');
      if (element !== 'sheet') return;
      const id = Object.entries(attributes).find(([name]) => name.endsWith(':id'))?.[1];
      this.sheets.push({ name: decodeCellText(attributes.name ?? ''), path: targets.get(id) ?? `${id}` });
    };
    finish(this.parse('xl/workbook.xml', { open: addSheet }));
  }

  private readStrings(): void {
    const runs = new TextRuns();
    const close = (name: string, text: string): void => {
      runs.close(name, text);
      if (name === 'si') this.strings.push(runs.take());
    };
    finish(this.parse('xl/sharedStrings.xml', { open: (name) => runs.open(name), close }));
  }

  private readStyles(): void {
    const codes = new Map<number, string>();
    let inCellStyles = false;
    const open: PartHandlers['open'] = (name, { numFmtId, formatCode = '' }) => {
      const id = Number(numFmtId ?? 0);
      if (name === 'numFmt' && !inCellStyles) codes.set(id, formatCode);
      else if (name === 'cellXfs') inCellStyles = true;
      else if (name === 'xf' && inCellStyles)
        this.timeKinds.push(timeKindOf(codes.get(id) ?? builtInCode(id)));
    };
    finish(this.parse('xl/styles.xml', { open }));
  }
}

/** Joins the differently styled runs of one text, leaving out its phonetic guide. */
export class TextRuns {
  private text = '';
  private inGuide = false;

  open(name: string): void {
    if (name === 'rPh') this.inGuide = true;
  }

  close(name: string, text: string): void {
    if (name === 'rPh') this.inGuide = false;
    else if (name === 't' && !this.inGuide) this.text += text;
  }

  take(): string {
    const { text } = this;
    this.text = '';
    return decodeCellText(text);
  }
}

function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

/** Enough of a built-in number format to tell what kind it is. */
function builtInCode(id: number): string {
  if (id === 22) return 'd h';
  if ((id >= 18 && id <= 21) || id === 45 || id === 47) return 'h';
  return (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? 'd' : '';
}

/** An elapsed time, as in `[h]:mm`, stays a number. */
function timeKindOf(code: string): TimeKind | undefined {
  if (/\[(h+|m+|s+)\]/i.test(code)) return undefined;
  const letters = code.replace(/"[^"]*"|\[[^\]]*\]|[\\_*]./g, '');
  if (/[hs]/i.test(letters)) return /[dy]/i.test(letters) ? 'dateTime' : 'time';
  return /[dmy]/i.test(letters) ? 'date' : undefined;
}
