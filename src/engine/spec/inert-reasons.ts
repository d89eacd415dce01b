// Why settings that many elements have are of no effect here.
import type { Field } from './element.ts';
import { inert } from './fields.ts';

export const NO_THREADS = 'It tunes threads or buffers, which Hinny manages itself.';
export const NO_LISTENERS = 'Notifications go to Java listeners, of which there are none.';
export const NO_TRACKING = "Business events go to MuleSoft's cloud, which Hinny does not use.";

export const TRACKING_FIELDS: { 'tracking:enable-default-events': Field<undefined> } = {
  'tracking:enable-default-events': inert(NO_TRACKING),
};
