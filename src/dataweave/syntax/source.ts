import { ScriptError, type ScriptPosition } from '../script-error.ts';

/** A script's text, which turns offsets into lines and columns. */
export class Source {
  readonly text: string;
  /** The resource path, for an imported module or a file of MEL's global functions. */
  readonly module: string | undefined;
  private readonly positions = new Map<number, ScriptPosition>();

  constructor(text: string, module?: string) {
    this.text = text;
    this.module = module;
  }

  /** A DataWeave script means the same however its file was saved. */
  static normalised(text: string, module?: string): Source {
    return new Source(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'), module);
  }

  positionOf(offset: number): ScriptPosition {
    const position = this.positions.get(offset) ?? this.locate(offset);
    this.positions.set(offset, position);
    return position;
  }

  private locate(offset: number): ScriptPosition {
    const before = this.text.slice(0, offset).split('\n');
    const column = before.at(-1)!.length + 1;
    const lineText = this.text.slice(offset - column + 1).split(/\r?\n/, 1)[0]!;
    return { line: before.length, column, lineText, ...(this.module ? { module: this.module } : {}) };
  }

  error(code: string, reason: string, offset: number): ScriptError {
    return new ScriptError(code, reason, this.positionOf(offset));
  }
}
