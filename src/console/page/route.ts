import { SharedValue } from './shared-value.ts';

export type Params = Readonly<Record<string, string | undefined>>;

export interface Route {
  readonly view: string;
  readonly params: Params;
}

export const route = new SharedValue(currentRoute());

window.addEventListener('hashchange', () => route.set(currentRoute()));

function currentRoute(): Route {
  const [view = '', query] = location.hash.slice(1).split('?');
  return { view, params: Object.fromEntries(new URLSearchParams(query)) };
}

export function queryOf(params: Params): string {
  const given = Object.entries(params).filter((pair): pair is [string, string] => pair[1] !== undefined);
  return given.length === 0 ? '' : `?${new URLSearchParams(given)}`;
}

export function linkTo(view: string, params: Params = {}): string {
  return `#${view}${queryOf(params)}`;
}

/** The present view, with some of its parameters changed. */
export function linkWith(changes: Params): string {
  return linkTo(route.value.view, { ...route.value.params, ...changes });
}

/** Leaves no step in the browser's history. */
export function replaceParams(changes: Params): void {
  history.replaceState(null, '', linkWith(changes));
  route.set(currentRoute());
}
