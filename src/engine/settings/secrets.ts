/** Masking anything shorter would garble ordinary text, and hide nothing. */
const SHORTEST_SECRET = 4;
/** A secret this short is masked only as a whole word, so that `mule` leaves `mulesoft` alone. */
const LONGEST_WORD = 7;

const MASK = '****';
const PASSWORD_IN_URL = /(\w:\/\/[^\s/:@]*:)[^\s/]+(?=@)|([?&;](?:password|pwd)=)[^\s&;"']+/gi;

/** The app's passwords and keys, to be kept out of everything that is shown. */
export class Secrets {
  private readonly values = new Set<string>();
  private pattern: RegExp | undefined = undefined;

  add(secret: string): void {
    if (secret.length < SHORTEST_SECRET || this.values.has(secret)) return;
    for (const spelling of spellingsOf(secret)) this.values.add(spelling);
    const longestFirst = [...this.values].sort((a, b) => b.length - a.length);
    this.pattern = new RegExp(longestFirst.map(patternFor).join('|'), 'g');
  }

  /** Those that some bytes hold, for whoever has to show the bytes without the app's properties. */
  foundIn(bytes: Uint8Array): string[] {
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    return [...this.values].filter((secret) => buffer.includes(secret));
  }

  mask(text: string): string {
    const masked = this.pattern ? text.replace(this.pattern, MASK) : text;
    const mayHoldUrl = masked.includes('://') || masked.includes('jdbc:');
    return mayHoldUrl ? masked.replace(PASSWORD_IN_URL, `$1$2${MASK}`) : masked;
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
