// The ceiling for workload G on MariaDB: streamed rows, a map, and multi-row inserts. It keeps no queue.
// Usage: node mariadb-table-to-table.mjs PORT
import mysql from 'mysql2';

const GROUP = 1000;
const WRITERS = 4;

const login = { host: '127.0.0.1', port: Number(process.argv[2]), user: 'root', database: 'test' };
const reader = mysql.createConnection(login);
const writers = mysql.createPool({ ...login, connectionLimit: WRITERS }).promise();
const inserts = new Set();
let group = [];

function insertGroup() {
  const insert = writers.query('INSERT INTO target VALUES ?', [group]).then(() => {
    inserts.delete(insert);
    if (inserts.size < WRITERS) reader.resume();
  });
  group = [];
  if (inserts.add(insert).size >= WRITERS) reader.pause();
}

await new Promise((resolve, reject) => {
  reader
    .query('SELECT * FROM source')
    .on('result', ({ id, customer, qty, price }) => {
      if (group.push([id, customer.toUpperCase(), Math.round(qty * price * 100) / 100]) === GROUP)
        insertGroup();
    })
    .on('error', reject)
    .on('end', resolve);
});
if (group.length > 0) insertGroup();
await Promise.all(inserts);
reader.destroy();
await writers.end();
