import { MuleError } from './mule-error.ts';

const MOST_REMEMBERED = 1000;
/** When more addresses than this fail with no answer in between, the fault is in the network. */
const MOST_SILENT = 3;

/** Where one element has connected, for an element whose address may come from its message. */
export class KnownAddresses {
  private readonly answered = new Set<string>();
  private readonly silent = new Set<string>();

  /** A connectivity error of the work comes to say where it was going, and whether that is a stray address. */
  async reach<T>(address: string, work: () => Promise<T>): Promise<T> {
    try {
      const result = await work();
      if (this.answered.size < MOST_REMEMBERED) this.answered.add(address);
      if (this.silent.size > 0) this.silent.clear();
      return result;
    } catch (error) {
      if (!(error instanceof MuleError) || !error.isConnectivity) throw error;
      if (this.silent.size <= MOST_SILENT) this.silent.add(address);
      const isStray =
        this.answered.size > 0 && !this.answered.has(address) && this.silent.size <= MOST_SILENT;
      throw new MuleError(error.type, error.message, { ...error.details, unreached: { address, isStray } });
    }
  }
}
