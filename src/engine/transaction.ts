import { CoreErrors } from './error-type.ts';
import { MuleError } from './mule-error.ts';

export interface TransactionResource {
  commit(): Promise<void>;
  rollback(): Promise<void>;
}

export const OPERATION_ACTIONS = ['JOIN_IF_POSSIBLE', 'ALWAYS_JOIN', 'NOT_SUPPORTED'] as const;
export type OperationAction = (typeof OPERATION_ACTIONS)[number];

/** A local transaction. It covers one connector configuration: the first that joins it. */
export class Transaction {
  active = true;
  private owner: object | undefined = undefined;
  private resource: Promise<TransactionResource> | undefined = undefined;

  /** The owner's resource, begun on first use, or `undefined` if the transaction belongs to another owner. */
  bind<T extends TransactionResource>(owner: object, begin: () => Promise<T>): Promise<T> | undefined {
    if (this.owner === undefined) {
      this.owner = owner;
      this.resource = begin();
      // A connection that never opened did no work, so the next operation may try again.
      this.resource.catch(() => {
        this.owner = undefined;
        this.resource = undefined;
      });
    }
    return this.owner === owner ? (this.resource as Promise<T>) : undefined;
  }

  /** Like `rollback`, it does nothing once the transaction has ended. */
  async commit(): Promise<void> {
    await (await this.end())?.commit();
  }

  async rollback(): Promise<void> {
    await (await this.end())?.rollback();
  }

  private async end(): Promise<TransactionResource | undefined> {
    if (!this.active) return undefined;
    this.active = false;
    return this.resource?.catch(() => undefined);
  }
}

/** The resource that an operation must work through, or `undefined` if it runs outside any transaction. */
export function joinTransaction<T extends TransactionResource>(
  transaction: Transaction | undefined,
  action: OperationAction,
  owner: object,
  begin: () => Promise<T>,
): Promise<T> | undefined {
  if (action === 'NOT_SUPPORTED') return undefined;
  const resource = transaction?.active ? transaction.bind(owner, begin) : undefined;
  if (resource || action === 'JOIN_IF_POSSIBLE') return resource;
  const reason = transaction?.active ? 'the transaction belongs to another configuration' : 'there is none';
  throw new MuleError(CoreErrors.TRANSACTION, `The operation must join a transaction, but ${reason}`);
}
