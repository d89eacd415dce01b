import { type ServerResponse, STATUS_CODES } from 'node:http';

export function refuse(response: ServerResponse, status: number, text: string = STATUS_CODES[status]!): void {
  if (response.headersSent) return;
  response.writeHead(status, {
    'Content-Type': 'text/plain; charset=UTF-8',
    'Content-Length': Buffer.byteLength(text),
    'X-Content-Type-Options': 'nosniff',
  });
  response.end(text);
}

export function refuseAndClose(response: ServerResponse, status: number, text?: string): void {
  response.shouldKeepAlive = false;
  refuse(response, status, text);
}
