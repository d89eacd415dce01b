// A workload is a `script`, the same job `byHand` from text to text, and an `input` of some `type` for any
// number of records. `count` is the number that makes it large.
import { COLLECTION_WORKLOADS, PUBLISHED_WORKLOADS } from './collections.mjs';
import { FIELD_WORKLOADS } from './fields.mjs';
import { FORMAT_WORKLOADS } from './formats.mjs';

export const WORKLOADS = {
  ...FORMAT_WORKLOADS,
  ...FIELD_WORKLOADS,
  ...COLLECTION_WORKLOADS,
  ...PUBLISHED_WORKLOADS,
};
