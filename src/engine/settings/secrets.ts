/** Masking anything shorter would garble ordinary text, and hide nothing. */
const SHORTEST_SECRET = 4;
/** A secret this short is masked only as a whole word, so that `mule` leaves `mulesoft` alone. */
const LONGEST_WORD = 7;

/**
 * Tokens, and passwords that expressions give, may never stop coming. The first so many, among which are the
 * configured ones, are kept for good; of the rest, as many again that were used last.
 */
const MOST_SPELLINGS = 5000;

const MASK = '****';
const PASSWORD_IN_URL = /(\w:\/\/[^\s/:@]*:)[^\s/]+(?=@)|([?&;](?:password|pwd)=)[^\s&;"']+/gi;

/** The app's passwords and keys, to be kept out of everything that is shown. */
export class Secrets {
  private readonly first = new Set<string>();
  private readonly latest = new Set<string>();

  add(secret: string): void {
    if (secret.length < SHORTEST_SECRET || this.first.has(secret)) return;
    const kept = this.first.size < MOST_SPELLINGS ? this.first : this.latest;
    for (const spelling of spellingsOf(secret)) {
      // Adding it again keeps the set in the order of last use.
      kept.delete(spelling);
      kept.add(spelling);
    }
    for (const oldest of this.latest) {
      if (this.latest.size <= MOST_SPELLINGS) break;
      this.latest.delete(oldest);
    }
  }

  /** Those that some bytes hold, for whoever has to show the bytes without the app's properties. */
  foundIn(bytes: Uint8Array): string[] {
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    return this.within(buffer);
  }

  mask(text: string): string {
    const found = this.within(text).sort((a, b) => b.length - a.length);
    const masked =
      found.length > 0 ? text.replace(new RegExp(found.map(patternFor).join('|'), 'g'), MASK) : text;
    const mayHoldUrl = masked.includes('://') || masked.includes('jdbc:');
    return mayHoldUrl ? masked.replace(PASSWORD_IN_URL, `$1$2${MASK}`) : masked;
  }

  private within(content: string | Buffer): string[] {
    const found: string[] = [];
    for (const secret of this.first) if (content.includes(secret)) found.push(secret);
    for (const secret of this.latest) if (content.includes(secret)) found.push(secret);
    return found;
  }
}

/** As it is, and as it would stand in JSON, in a URL and in XML. */
function spellingsOf(secret: string): string[] {
  const inXml = secret.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const inUrl = encodeURIComponent(secret.toWellFormed());
  return [secret, JSON.stringify(secret).slice(1, -1), inUrl, inXml, inXml.replaceAll('"', '&quot;')];
}

function patternFor(secret: string): string {
  const literal = secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return secret.length <= LONGEST_WORD ? `(?<![A-Za-z0-9])${literal}(?![A-Za-z0-9])` : literal;
}
