import { render, type Sql } from '../sql/statement.ts';
import type { Protocol } from './postgres-request.ts';
import type { Typing } from './postgres-values.ts';

const PREPARED_STATEMENTS = 24;
/** The name of the statement that the server forgets at the next one. */
export const UNNAMED = '';

/** What has been learnt of a statement, on any connection. */
export interface Plan {
  readonly id: number;
  readonly text: string;
  /** Whose types its parameters take: unknown until it has run once. */
  typing: Typing | undefined;
}

const plans = new WeakMap<Sql, Plan>();
let planCount = 0;

export function planOf(sql: Sql): Plan {
  let plan = plans.get(sql);
  if (!plan) {
    plan = { id: ++planCount, text: render(sql, (index) => `$${index + 1}`), typing: undefined };
    plans.set(sql, plan);
  }
  return plan;
}

/** `rowTypes` is repeated, for a statement of many rows, until there are `count`. */
export function parse(
  protocol: Protocol,
  name: string,
  plan: Plan,
  rowTypes: number[],
  count: number,
): string {
  const types =
    count === rowTypes.length
      ? rowTypes
      : Array.from({ length: count }, (_, index) => rowTypes[index % rowTypes.length]!);
  protocol.parse({ name, text: plan.text, types });
  return name;
}

/** The statements that one connection keeps on the server. */
export class PreparedStatements {
  /** By plan and types, the least recently used first. */
  private readonly names = new Map<string, string>();
  private readonly retired: string[] = [];
  private nameCount = 0;

  /** Prepares the statement, unless it has been already. */
  nameOf(protocol: Protocol, plan: Plan, rowTypes: number[], count: number): string {
    for (const name of this.retired.splice(0)) protocol.close({ type: 'S', name });
    const key = `${plan.id} ${rowTypes}`;
    const name = this.names.get(key) ?? parse(protocol, `hinny_${++this.nameCount}`, plan, rowTypes, count);
    this.names.delete(key);
    this.names.set(key, name);
    if (this.names.size > PREPARED_STATEMENTS) {
      const [oldestKey, oldestName] = this.names.entries().next().value!;
      this.names.delete(oldestKey);
      this.retired.push(oldestName);
    }
    return name;
  }

  retireAll(): void {
    this.retired.push(...this.names.values());
    this.names.clear();
  }
}
