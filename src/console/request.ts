import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';

const LARGEST_BODY = 1 << 20;

export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** The parameters of a query, or the fields of a JSON body. */
export class Input {
  private readonly fields: Readonly<Record<string, unknown>>;

  constructor(fields: object) {
    this.fields = { ...fields };
  }

  static fromQuery(query: string): Input {
    return new Input(Object.fromEntries(new URLSearchParams(query)));
  }

  static async fromBody(request: IncomingMessage): Promise<Input> {
    // A form on another site cannot send this type.
    if (!/^application\/json\b/i.test(request.headers['content-type'] ?? '')) {
      throw new Refusal(415, 'Send the body as application/json');
    }
    if (!(Number(request.headers['content-length']) <= LARGEST_BODY)) {
      throw new Refusal(413, 'The body needs a Content-Length of at most 1 MiB');
    }
    const body = await json(request).catch(() => undefined);
    if (typeof body !== 'object' || body === null) throw new Refusal(400, 'The body is not a JSON object');
    return new Input(body);
  }

  text(name: string): string {
    return this.optionalText(name) ?? refuse(name, 'is missing');
  }

  optionalText(name: string): string | undefined {
    const value = this.fields[name];
    return value === undefined || typeof value === 'string' ? value : refuse(name, 'must be text');
  }

  isTrue(name: string): boolean {
    return this.fields[name] === true;
  }
}

function refuse(name: string, problem: string): never {
  throw new Refusal(400, `"${name}" ${problem}`);
}
