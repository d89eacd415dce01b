import { Variables } from '../../engine/variables.ts';
import { editable } from '../../mel/runtime/edit.ts';
import { type DwObject, objectOf } from '../../values/object.ts';
import { cursorOf, sequenceOf } from '../../values/sequence.ts';
import type { DwArray, Value } from '../../values/value.ts';
import type { BatchRecord } from './record.ts';

/** `records` in a Mule 3 commit, through which MEL changes each record's payload and record variables. */
export class EditableRecords {
  /** Few commits use it, so it is made on first use. */
  readonly list: DwArray = sequenceOf(() => cursorOf(this.open()));
  private readonly group: readonly BatchRecord[];
  private readonly payloads: readonly Value[];
  private views: DwObject[] | undefined = undefined;

  constructor(group: readonly BatchRecord[], payloads: readonly Value[]) {
    this.group = group;
    this.payloads = [...payloads];
  }

  applyEdits(): void {
    for (const [index, view] of this.views?.entries() ?? []) {
      const record = this.group[index]!;
      const { payload, vars } = record.gathered!;
      const edited = view.get('payload') ?? null;
      const recordVars = Variables.from(view.get('recordVars') as DwObject);
      record.gathered = { payload: edited === this.payloads[index] ? payload : edited, vars, recordVars };
    }
  }

  private open(): DwObject[] {
    this.views ??= this.group.map(({ gathered }, index) =>
      objectOf({
        payload: this.payloads[index]!,
        recordVars: editable(gathered!.recordVars.toObject()) as DwObject,
      }),
    );
    return this.views;
  }
}
