import { randomUUID } from 'node:crypto';
import type { ErrorType } from '../engine/error-type.ts';
import type { Dynamic } from '../engine/expression.ts';
import { MuleError } from '../engine/mule-error.ts';
import type { Runtime } from '../engine/runtime.ts';
import type { Operation } from '../engine/spec/operation.ts';

/** What an app can do with a message that it acknowledges by hand. */
export interface Receipt {
  ack(): Promise<void>;
  /** Has it delivered again. */
  release(): Promise<void>;
  reject(): Promise<void>;
}

/** The messages that wait for the app's verdict, by the id that the app quotes. */
export class Receipts {
  private readonly open = new Map<string, Receipt>();

  issue(receipt: Receipt, id: string = randomUUID()): string {
    this.open.set(id, receipt);
    return id;
  }

  withdraw(id: string): Receipt | undefined {
    const receipt = this.open.get(id);
    this.open.delete(id);
    return receipt;
  }
}

/** An operation such as `jms:ack`. Without an `unknown` error, an id that is already settled is let pass. */
export function settling(
  id: Dynamic<string>,
  verdict: keyof Receipt | Dynamic<keyof Receipt>,
  unknown: ErrorType | undefined,
  runtime: Runtime,
): Operation {
  const receipts = runtime.service(Receipts);
  return async (event) => {
    const method = typeof verdict === 'string' ? verdict : await verdict(event);
    const receipt = receipts.withdraw(await id(event));
    if (receipt) await receipt[method]();
    else if (unknown) {
      const reason = 'it has been settled, or was not received with manual acknowledgement';
      throw new MuleError(unknown, `No message waits under this id: ${reason}`);
    }
    return undefined;
  };
}
