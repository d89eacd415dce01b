// The forms in which the connector's versions report on saved records.
import { fromJs } from '../../formats/index.ts';
import { DwObject, objectOf } from '../../values/object.ts';
import { Shape } from '../../values/shape.ts';
import type { DwArray, Value } from '../../values/value.ts';
import type { SaveResult } from './api/save.ts';

export interface ResultForm {
  item(result: SaveResult): Value;
  whole(items: DwArray, successful: boolean): Value;
}

/** These are Java beans in Mule, where `.Id` and `.id` reach the same getter. */
const SAVED = Shape.of(['id', 'success', 'errors'], true);
const UPSERTED = Shape.of([...SAVED.names, 'created'], true);
const BULK_ITEM = Shape.of(['id', 'successful', 'statusCode', 'message', 'exception', 'payload']);

function saveResult({ id = null, success, errors, created }: SaveResult): DwObject {
  const faults = errors.map(({ statusCode, message, fields }) =>
    fromJs({ statusCode, message, fields: fields ?? [] }),
  );
  const values = [id, success, faults];
  return created === undefined ? new DwObject(SAVED, values) : new DwObject(UPSERTED, [...values, created]);
}

/** Mule 3, and version 9 for Mule 4. */
export const RESULT_LIST: ResultForm = { item: saveResult, whole: (items) => items };

export const SINGLE_RESULT: ResultForm = {
  item: saveResult,
  whole: (items) => (items as Value[])[0] ?? null,
};

/** Inside Mule 3's `batch:commit`, each result is also under `wrapped`. */
export const WRAPPED_LIST: ResultForm = {
  item(result) {
    const wrapped = saveResult(result);
    return new DwObject(Shape.of([...wrapped.shape.names, 'wrapped'], true), [...wrapped.values, wrapped]);
  },
  whole: (items) => items,
};

/** From version 10 on. */
export const BULK_OPERATION_RESULT: ResultForm = {
  item(result) {
    const { statusCode = null, message = null } = result.errors[0] ?? {};
    const exception = result.success ? null : objectOf({ message });
    return new DwObject(BULK_ITEM, [
      result.id ?? null,
      result.success,
      statusCode,
      message,
      exception,
      saveResult(result),
    ]);
  },
  whole: (items, successful) => objectOf({ id: null, items, successful }),
};

export function resultsIn(form: ResultForm, results: readonly SaveResult[]): Value {
  return form.whole(
    results.map(form.item),
    results.every(({ success }) => success),
  );
}

/** What `batch-result` gives before version 10. */
export function batchResultBean(results: readonly SaveResult[]): Value {
  return objectOf({ result: results.map(saveResult) });
}
