import { checkTestApp, runProcessors, startTestApp } from '../support/app.ts';

export const run = (processors, input = {}, options = {}) =>
  runProcessors(processors, input, { mule: 3, ...options });
export const start = (body, options = {}) => startTestApp(body, { mule: 3, ...options });

export async function problems(body, options = {}) {
  const { diagnostics } = await checkTestApp(body, { mule: 3, ...options });
  return diagnostics.map(({ code, message }) => `${code}: ${message}`);
}

export const escaped = (text) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;').replaceAll('\n', '&#10;');
export const setPayload = (mel) => `<set-payload value="#[${escaped(mel)}]"/>`;
export const script = (mel) => `<expression-component><![CDATA[${mel}]]></expression-component>`;
export const log = (message) => `<logger message="${escaped(message)}"/>`;
export const FAIL = script("Integer.parseInt('x')");
