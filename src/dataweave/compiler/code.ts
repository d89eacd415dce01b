// The builder of JavaScript. Text from a script can enter only through `quote`, as a string literal.

/** A piece of JavaScript. Only this module can make one. */
class Code {
  readonly text: string;
  /** Whether it holds an `await` that belongs to the function around it. */
  readonly awaits: boolean;

  constructor(text: string, awaits = false) {
    this.text = text;
    this.awaits = awaits;
  }
}

export type { Code };

/** A list stands for its items with commas between them. */
type Piece = Code | readonly Code[] | number;

export function js(template: TemplateStringsArray, ...pieces: Piece[]): Code {
  let text = template[0]!;
  let awaits = false;
  pieces.forEach((piece, index) => {
    const code = codeOf(piece);
    text += code.text + template[index + 1];
    awaits ||= code.awaits;
  });
  return new Code(text, awaits);
}

function codeOf(piece: Piece): Code {
  if (typeof piece === 'number') return new Code(piece < 0 ? `(${piece})` : `${piece}`);
  return piece instanceof Code ? piece : joined(piece, js`, `);
}

export function joined(pieces: readonly Code[], separator: Code): Code {
  const text = pieces.map((piece) => piece.text).join(separator.text);
  return new Code(
    text,
    pieces.some((piece) => piece.awaits),
  );
}

export function lines(statements: readonly Code[]): Code {
  return joined(statements, js`\n`);
}

export function quote(text: string): Code {
  return new Code(JSON.stringify(text));
}

export function awaited(code: Code): Code {
  return new Code(`(await ${code.text})`, true);
}

/** A function, which is asynchronous only if its body waits. */
export function arrow(parameters: readonly Code[], statements: Code): Code {
  return new Code(
    `(${statements.awaits ? 'async ' : ''}(${codeOf(parameters).text}) => {${statements.text}})`,
  );
}

export function returning(parameters: readonly Code[], value: Code): Code {
  return arrow(parameters, js`return ${value};`);
}

/** Statements in the place of an expression. */
export function inPlace(statements: Code): Code {
  const call = js`${arrow([], statements)}()`;
  return statements.awaits ? awaited(call) : call;
}
