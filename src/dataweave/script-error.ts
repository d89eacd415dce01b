/** A place in a script. Lines and columns start at 1. */
export interface ScriptPosition {
  readonly line: number;
  readonly column: number;
  /** The text of that line. */
  readonly lineText: string;
  /** Set when the place is in an imported module: its resource path. */
  readonly module?: string;
}

/** A script that does not compile, or that failed. `message` is the reason with the place and an excerpt. */
export class ScriptError extends Error {
  override name = 'ScriptError';
  /** A stable name for the kind of fault: `syntax`, `unknown-name`, `java-call`, `runtime`, … */
  readonly code: string;
  readonly reason: string;
  readonly position: ScriptPosition | undefined;

  constructor(code: string, reason: string, position?: ScriptPosition, options?: ErrorOptions) {
    super(position ? `${reason}\n${excerpt(position)}` : reason, options);
    this.code = code;
    this.reason = reason;
    this.position = position;
  }
}

/** Of a longer line, only the part around the place is shown. */
const MAX_EXCERPT = 200;

function excerpt({ line, column, lineText, module }: ScriptPosition): string {
  const gutter = `${line} | `;
  const start = lineText.length > MAX_EXCERPT ? Math.max(column - MAX_EXCERPT / 2, 0) : 0;
  const shown = lineText.slice(start, start + MAX_EXCERPT);
  const pointer = `${' '.repeat(gutter.length + column - 1 - start)}^`;
  const place = `at ${module ? `${module}, ` : ''}line ${line}, column ${column}:`;
  return [place, gutter + shown.replaceAll('\t', ' '), pointer].join('\n');
}
