const MULE = 'http://www.mulesoft.org/schema/mule';
const NAMESPACES = {
  ee: `${MULE}/ee/core`,
  dw: `${MULE}/ee/dw`,
  doc: `${MULE}/documentation`,
  tracking: `${MULE}/ee/tracking`,
  mulexml: `${MULE}/xml`,
  spring: 'http://www.springframework.org/schema/beans',
  context: 'http://www.springframework.org/schema/context',
};

/** A Mule file around `body`, with each prefix that it uses declared. The body starts on line 2. */
export function muleXml(body) {
  const prefixes = new Set([...body.matchAll(/<([a-z][\w-]*):[\w-]/g)].map((match) => match[1]));
  const declarations = [...prefixes.add('doc').add('tracking')].map(
    (prefix) => ` xmlns:${prefix}="${NAMESPACES[prefix] ?? `${MULE}/${prefix}`}"`,
  );
  return `<mule xmlns="${MULE}/core"${declarations.join('')}>\n${body}\n</mule>\n`;
}
