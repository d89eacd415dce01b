import { isDeepStrictEqual } from 'node:util';
import { fromJs, toJs } from '../../formats/index.ts';
import type { PollSource } from '../../polling/poll-source.ts';
import { DataError } from '../../values/data-error.ts';
import { messageFrom } from '../trigger.ts';
import type { PollResult } from './connector.ts';

/** A plug-in's `poll`, as the poller wants it. Its messages are always stored, since it may not offer them again. */
export function pagesOf(poll: (mark: unknown) => Promise<PollResult>): PollSource {
  return {
    kind: 'message',
    async *poll(context) {
      let value = context.mark?.value ?? null;
      for (let hasMore = true; hasMore; ) {
        const before = toJs(value);
        const result = await poll(before ?? undefined);
        if (!Array.isArray(result?.messages))
          throw new DataError('"poll" must return { messages: […], mark }');
        if (result.mark !== undefined) value = fromJs(result.mark);
        const items = result.messages.map((message) => ({
          ...messageFrom(message),
          id: message.id?.toString(),
        }));
        if (items.length === 0 && isDeepStrictEqual(toJs(value), before)) return;
        yield { items, mark: { value, cursor: null } };
        hasMore = result.more ?? false;
      }
    },
  };
}
