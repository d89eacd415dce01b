import { expect, test } from 'vitest';
import { evaluate, ScriptError } from '../../src/dataweave/index.ts';

export async function resultOf(body, { header = '', ...options } = {}) {
  const { content } = await evaluate(`%dw 2.0\n${header}\noutput application/json\n---\n${body}`, options);
  return JSON.parse(Buffer.from(content).toString());
}

/** Each case is an expression and its result as JSON, or a pattern that its error must match. */
export function examples(header, cases) {
  test.each(cases)('%s', async (body, expected) => {
    const result = resultOf(body, { header });
    if (!(expected instanceof RegExp)) return expect(await result).toEqual(expected);
    await expect(result).rejects.toThrow(ScriptError);
    await expect(result).rejects.toThrow(expected);
  });
}
