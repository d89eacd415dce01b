import { ScriptError, type ScriptPosition } from '../../dataweave/script-error.ts';

/** The text of an expression or script. */
export class Source {
  readonly text: string;
  /** Set for global functions, which are written somewhere other than the expression that calls them. */
  private readonly module: string | undefined;

  constructor(text: string, module?: string) {
    this.text = text;
    this.module = module;
  }

  position(offset: number): ScriptPosition {
    const lines = this.text.slice(0, offset).split('\n');
    const before = lines.at(-1)!;
    const lineText = before + this.text.slice(offset).split(/\r?\n/, 1)[0];
    const place = { line: lines.length, column: before.length + 1, lineText };
    return this.module === undefined ? place : { ...place, module: this.module };
  }

  error(code: string, reason: string, offset: number, options?: ErrorOptions): ScriptError {
    return new ScriptError(code, reason, this.position(offset), options);
  }
}
