// In Mule 3, headers and the status travel as message properties.
import type { MuleEvent } from '../../engine/event.ts';
import type { Message } from '../../engine/message.ts';
import { readData } from '../../formats/index.ts';
import type { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { type DwObject, ObjectBuilder } from '../../values/object.ts';
import type { Data, Value } from '../../values/value.ts';
import { FORM_TYPE, incomingPayload } from './body.ts';
import type { HttpResponse } from './client.ts';
import { headersValue, type Pairs, pairsNamed, queryValue } from './pairs.ts';
import type { Exchange } from './server.ts';

const NOT_A_HEADER = /^(http\.|MULE_|host$)/i;

export function outboundHeaders({ properties }: MuleEvent): Pairs {
  const { names, data } = properties.outbound;
  return names.flatMap((name, index) => (NOT_A_HEADER.test(name) ? [] : pairsNamed(name, data[index]!)));
}

/** A form becomes a map, unless `parses` is off. */
function payloadOf(body: Binary, contentType: string | undefined, parses: boolean): Data {
  if (body.length === 0) return null;
  const payload = incomingPayload(body, contentType);
  return parses && payload instanceof Content && payload.mediaType.essence === FORM_TYPE.essence
    ? readData(payload)
    : payload;
}

function propertiesOf(headers: DwObject, facts: Readonly<Record<string, Value>>): DwObject {
  const properties = new ObjectBuilder();
  for (const [name, value] of Object.entries(facts)) properties.add(name, value);
  // A client cannot pass its own header off as one of the transport's properties.
  for (const [name, value] of headers.entries()) {
    if (!/^(http\.|mule_session)/.test(name)) properties.add(name, value);
  }
  return properties.build();
}

export function requestMessage(
  exchange: Exchange,
  listenerPath: string,
  basePath: string,
  parses: boolean,
): Message {
  const { request, path, query, uriParams, body } = exchange;
  const queryParams = queryValue(query);
  const attributes = propertiesOf(headersValue(request.rawHeaders), {
    'http.method': request.method!,
    'http.listener.path': listenerPath,
    'http.relative.path': path.slice(basePath.length),
    'http.request.path': path,
    'http.request.uri': request.url!,
    'http.request': request.url!,
    'http.query.string': query,
    'http.query.params': queryParams,
    'http.uri.params': uriParams,
    'http.remote.address': `/${request.socket.remoteAddress}:${request.socket.remotePort}`,
    'http.scheme': 'encrypted' in request.socket ? 'https' : 'http',
    'http.version': `HTTP/${request.httpVersion}`,
  });
  return { payload: payloadOf(body, request.headers['content-type'], parses), attributes };
}

/** The older transport gives the URI where there is no body, and each query parameter as a property. */
export function transportMessage(exchange: Exchange, listenerPath: string): Message {
  const { payload, attributes } = requestMessage(exchange, listenerPath, '', false);
  const properties = new ObjectBuilder()
    .addAll(attributes as DwObject)
    .addAll(propertiesOf(queryValue(exchange.query), {}));
  return { payload: payload ?? exchange.request.url!, attributes: properties.build() };
}

export function responseMessage(response: HttpResponse, parses: boolean): Message {
  const { status, reason, headers, contentType, body } = response;
  return {
    payload: payloadOf(body, contentType, parses),
    attributes: propertiesOf(headers, { 'http.status': status, 'http.reason': reason }),
  };
}
