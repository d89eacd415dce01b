import type { SaxesParser } from 'saxes';
import { onDemand } from '../../values/on-demand.ts';
import type { Input } from '../io/input.ts';

const saxes = onDemand<typeof import('saxes')>('saxes');

/** A strict parser that never fetches anything. It leaves prefixes unresolved, which makes it far quicker. */
export class XmlSource {
  readonly parser: SaxesParser = new (saxes().SaxesParser)();
  private readonly input: Input;
  private skippedLines = 0;

  constructor(input: Input) {
    this.input = input;
    this.parser.on('error', ({ message }) => {
      const problem = message.replace(/^\d+:\d+: |\.$/g, '');
      throw this.error(/entity/.test(problem) ? `${problem}. Write a plain & as &amp;` : problem);
    });
  }

  /** Pauses after each piece. White space before the XML declaration, as templates leave it, is allowed. */
  *parse(): Generator<void, void> {
    let hasStarted = false;
    for (const piece of this.input.pieces()) {
      const text: string = hasStarted ? piece : piece.trimStart();
      this.skippedLines += piece.slice(0, piece.length - text.length).split('\n').length - 1;
      hasStarted ||= text !== '';
      this.parser.write(text);
      yield;
    }
    if (hasStarted) this.parser.close();
  }

  error(problem: string): Error {
    return this.input.error(problem, this.parser.line + this.skippedLines, this.parser.column);
  }
}
