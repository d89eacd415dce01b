// Workload D by hand.
import { createServer } from 'node:http';

createServer((request, response) => {
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', () => {
    const { id, customer, email, country, qty, price } = JSON.parse(Buffer.concat(chunks));
    const body = JSON.stringify({
      id: Number(id),
      name: customer,
      email,
      country,
      total: Math.round(qty * price * 100) / 100,
    });
    response.writeHead(200, {
      'Content-Type': 'application/json',
      'Content-Length': Buffer.byteLength(body),
    });
    response.end(body);
  });
}).listen(Number(process.env.PORT), '127.0.0.1');

process.on('SIGTERM', () => process.exit());
