/** A piece of JavaScript. Only this file makes one, so an app's text can enter only through `quoted`. */
class Code {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type { Code };

export function js(parts: TemplateStringsArray, ...pieces: Code[]): Code {
  return new Code(parts.reduce((text, part, index) => text + pieces[index - 1]!.text + part));
}

export function quoted(value: string | number | boolean | null): Code {
  return new Code(`(${JSON.stringify(value)})`);
}

export function numbered(prefix: 'constant' | 'local', index: number): Code {
  return new Code(prefix + index);
}

export function joined(pieces: readonly Code[], separator: ', ' | '\n' = ', '): Code {
  return new Code(pieces.map(({ text }) => text).join(separator));
}
