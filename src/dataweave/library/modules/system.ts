// dw::System.

import { objectOfPresent } from '../../runtime/fields.ts';
import { effect, type NativeModule, native } from '../../runtime/native.ts';

export function systemModule(): NativeModule {
  return {
    envVar: native(
      effect(['String'], (_, name) => (Object.hasOwn(process.env, name) ? process.env[name]! : null)),
    ),
    envVars: native(effect([], () => objectOfPresent(process.env))),
  };
}
