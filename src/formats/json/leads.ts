// A lead is all that comes before a field's value: any comma, the indentation, the key and the colon.
import type { Shape } from '../../values/shape.ts';
import { Phrase } from '../io/phrase.ts';
import { ShapeCache } from '../io/shape-cache.ts';

/** The keys of a larger object are unlikely to come again, so they are not kept. */
const MAX_KEPT_KEYS = 512;
const MAX_KEPT_DEPTH = 12;
/** A shape whose keys come from data is seldom met this often, and its leads would only fill memory. */
const USES_BEFORE_KEEPING = 4;

export interface Leads {
  readonly first: readonly Phrase[];
  readonly following: readonly Phrase[];
}

interface Usage {
  count: number;
  leads: Leads | undefined;
}

/** The leads of the shapes that are written often, in one style. */
export class LeadCache {
  private readonly indent: boolean;
  private readonly colon: string;
  /** By depth, so that rows and the objects inside them do not displace each other. */
  private readonly usages = Array.from(
    { length: MAX_KEPT_DEPTH },
    () => new ShapeCache((): Usage => ({ count: 0, leads: undefined })),
  );

  constructor(indent: boolean, colon: string) {
    this.indent = indent;
    this.colon = colon;
  }

  get(shape: Shape, depth: number): Leads | undefined {
    if (depth >= MAX_KEPT_DEPTH) return undefined;
    const usage = this.usages[depth]!.get(shape);
    if (usage.leads === undefined && ++usage.count === USES_BEFORE_KEEPING) {
      usage.leads = this.encode(shape, depth);
    }
    return usage.leads;
  }

  private encode({ names }: Shape, depth: number): Leads | undefined {
    if (names.length > MAX_KEPT_KEYS) return undefined;
    const indentation = this.indent ? `\n${'  '.repeat(depth + 1)}` : '';
    const leads = names.map((name) => indentation + JSON.stringify(name) + this.colon);
    return {
      first: leads.map((lead) => new Phrase(lead)),
      following: leads.map((lead) => new Phrase(`,${lead}`)),
    };
  }
}
