/** For an array made at its expected length. In V8, an assignment that has ever grown an array may stay slow. */
export function put<T>(items: T[], index: number, item: T): void {
  if (index < items.length) items[index] = item;
  else items.push(item);
}
