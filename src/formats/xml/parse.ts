import type { SaxesParser } from 'saxes';
import type { Namespace } from '../../values/key.ts';
import { onDemand } from '../../values/on-demand.ts';
import type { Steps } from '../../values/steps.ts';
import type { Input } from '../io/input.ts';
import type { Name } from './vocabulary.ts';

const saxes = onDemand<typeof import('saxes')>('saxes');

const PLAIN_AMPERSAND = 'an & starts no entity. Write a plain & as &amp;';
const ENTITY_NAME = /^#?[\p{L}\p{N}_:.-]+$/u;

/**
 * A strict parser that never fetches anything. It leaves prefixes unresolved, which makes it far quicker.
 * After a document with no fault, it can read another.
 */
export class XmlSource {
  readonly parser: SaxesParser = new (saxes().SaxesParser)();
  private input: Input | undefined = undefined;
  private skippedLines = 0;

  constructor() {
    this.parser.on('error', ({ message }) => {
      throw this.parserError(message.replace(/^\d+:\d+: |\.$/g, ''));
    });
  }

  /** Pauses after each piece. White space before the XML declaration, as templates leave it, is allowed. */
  *parse(input: Input): Steps {
    this.input = input;
    this.skippedLines = 0;
    let hasStarted = false;
    for (const piece of input.pieces()) {
      const text: string = hasStarted ? piece : piece.trimStart();
      if (text !== piece) this.skippedLines += lineBreaksIn(piece.slice(0, piece.length - text.length));
      hasStarted ||= text !== '';
      this.parser.write(text);
      yield;
    }
    if (hasStarted) this.parser.close();
    this.input = undefined;
  }

  namespaceOf({ prefix: { text, namespace } }: Name): Namespace | undefined {
    if (namespace !== undefined || text === '') return namespace;
    throw this.error(`the prefix ${text} is not declared with xmlns:${text}`);
  }

  error(problem: string): Error {
    return this.input!.error(problem, this.parser.line + this.skippedLines, this.parser.column);
  }

  /** The parser takes all from an `&` to the next `;` for an entity, so it meets a plain `&` late, or never. */
  private parserError(problem: string): Error {
    const { entity = '' } = this.parser as unknown as { entity?: string };
    if (problem === 'undefined entity') {
      return this.error(
        'undefined entity. XML has only &amp; &lt; &gt; &quot; &apos; and numbers, as in &#160;',
      );
    }
    if (/entity name/.test(problem)) return this.error(PLAIN_AMPERSAND);
    if (entity === '' || ENTITY_NAME.test(entity)) return this.error(problem);
    return this.input!.error(PLAIN_AMPERSAND, this.parser.line + this.skippedLines - lineBreaksIn(entity));
  }
}

function lineBreaksIn(text: string): number {
  return text.split('\n').length - 1;
}
