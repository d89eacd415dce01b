// The builder of JavaScript. Text from a script can enter only through `quote`, as a literal.

/** A piece of JavaScript. Only this module can make one. */
class Code {
  readonly text: string;
  /** Whether it holds an `await` that belongs to the function around it. */
  readonly awaits: boolean;
  /** How many pieces stand one inside another. */
  readonly depth: number;

  constructor(text: string, awaits = false, depth = 0) {
    this.text = text;
    this.awaits = awaits;
    this.depth = depth;
  }
}

export type { Code };

/** A list stands for its items with commas between them. */
type Piece = Code | readonly Code[] | number;

const COMMA = new Code(', ');

export function js(template: TemplateStringsArray, ...pieces: Piece[]): Code {
  let text = template[0]!;
  let awaits = false;
  let depth = 0;
  for (let index = 0; index < pieces.length; index++) {
    const code = codeOf(pieces[index]!);
    text += code.text + template[index + 1];
    awaits ||= code.awaits;
    depth = Math.max(depth, code.depth + 1);
  }
  return new Code(text, awaits, depth);
}

function codeOf(piece: Piece): Code {
  if (typeof piece === 'number') return new Code(piece < 0 ? `(${piece})` : `${piece}`);
  return piece instanceof Code ? piece : joined(piece, COMMA);
}

export function joined(pieces: readonly Code[], separator: Code): Code {
  let text = '';
  let awaits = false;
  let depth = 0;
  for (let index = 0; index < pieces.length; index++) {
    const piece = pieces[index]!;
    text += index === 0 ? piece.text : separator.text + piece.text;
    awaits ||= piece.awaits;
    depth = Math.max(depth, piece.depth);
  }
  return new Code(text, awaits, depth);
}

export function lines(statements: readonly Code[]): Code {
  return joined(statements, js`\n`);
}

export function quote(value: string | boolean | null): Code {
  return new Code(JSON.stringify(value));
}

export function awaited(code: Code): Code {
  return new Code(`(await ${code.text})`, true, code.depth + 1);
}

/** A function, which is asynchronous only if its body waits. */
export function arrow(parameters: readonly Code[], statements: Code): Code {
  const { text, depth } = js`(${statements.awaits ? js`async ` : js``}(${parameters}) => {${statements}})`;
  return new Code(text, false, depth);
}

export function returning(parameters: readonly Code[], value: Code): Code {
  return arrow(parameters, js`return ${value};`);
}

/** Statements in the place of an expression. */
export function inPlace(statements: Code): Code {
  const call = js`${arrow([], statements)}()`;
  return statements.awaits ? awaited(call) : call;
}
