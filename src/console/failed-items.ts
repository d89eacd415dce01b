import { eachFailed, type ListedFailure, listFailed, showFailed } from '../app/state-actions/failed.ts';
import { FailureGroups, placeOfFailure } from '../app/state-actions/status.ts';
import { FAILED_SPACE } from '../engine/failed/failed-list.ts';
import type { StateStore } from '../state/store.ts';
import type { Masking } from './masking.ts';
import { Refusal } from './request.ts';
import type { FailedFilter, FailedPage, FailureView } from './views.ts';

const PAGE_SIZE = 50;

/** A search looks at the masked text, so that it cannot tell what a mask hides. */
export function matcherFor(
  { place, type, search }: FailedFilter,
  masking: Masking,
): (item: ListedFailure) => boolean {
  const wanted = search?.trim().toLowerCase();
  const mentions = ({ id, label = '', error }: ListedFailure): boolean =>
    [id, label, error.message].some((text) => has(text) && has(masking.text(text)));
  const has = (text: string): boolean => text.toLowerCase().includes(wanted!);
  return (item) =>
    (!place || placeOfFailure(item) === place) &&
    (!type || item.error.type === type) &&
    (!wanted || mentions(item));
}

/** One pass over the list, which holds a page at most. `before` is the last id of the page before. */
export async function failedPage(
  state: StateStore,
  masking: Masking,
  filter: FailedFilter,
  before: string | undefined,
): Promise<FailedPage> {
  const matches = matcherFor(filter, masking);
  const groups = new FailureGroups();
  const page: ListedFailure[] = [];
  let matching = 0;
  let newer = 0;
  let newestId: string | undefined;
  for await (const item of eachFailed(state)) {
    groups.add(item);
    if (!matches(item)) continue;
    matching++;
    newestId = item.id;
    if (before !== undefined && item.id >= before) newer++;
    else if (page.push(item) > PAGE_SIZE) page.shift();
  }
  const items = page.reverse().map((item) => masked(item, masking));
  return { groups: groups.largestFirst(), matching, newer, newestId, items };
}

export async function failureView(state: StateStore, masking: Masking, id: string): Promise<FailureView> {
  if (!(await state.get(FAILED_SPACE, id))) throw new Refusal(404, `No failed item has the id "${id}"`);
  const [listed] = await listFailed(state, { ids: [id] });
  const item = await showFailed(state, listed!);
  const { location } = item.error;
  return {
    ...masked(item, masking),
    payload: masking.data(item.payload),
    attributes: masking.data(item.attributes),
    vars: masking.data(item.vars),
    excerpt: location && masking.excerpt(location),
  };
}

function masked<Item extends ListedFailure>(item: Item, masking: Masking): Item {
  const { label, error } = item;
  return {
    ...item,
    label: label && masking.text(label),
    error: { ...error, message: masking.text(error.message) },
  };
}
