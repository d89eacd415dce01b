// `strike` does the damage to the node that runs the job's source, while it has blocks in hand.
// `heal` runs once the others have caught up without it.
// `interrupts` is how many nodes may have to repeat their work in flight.
import { setTimeout as sleep } from 'node:timers/promises';

export const MISHAPS = [
  {
    name: 'kill -9',
    interrupts: 1,
    strike: (cluster, node) => cluster.remove(node, 'SIGKILL'),
    heal: (cluster) => cluster.add(),
  },
  {
    name: 'SIGSTOP past a lease',
    interrupts: 1,
    strike: (_, node) => node.child.kill('SIGSTOP'),
    heal: (_, node) => node.child.kill('SIGCONT'),
  },
  {
    name: 'cut connection',
    interrupts: 1,
    strike: (_, node) => node.relay.cut(),
    heal: (_, node) => node.relay.mend(),
  },
  {
    name: 'rolling restart',
    interrupts: 0,
    async strike(cluster) {
      for (const node of [...cluster.nodes]) {
        const status = await cluster.remove(node, 'SIGTERM');
        if (status !== 0) throw new Error(`A node ended with status ${status} after SIGTERM`);
        await cluster.add();
      }
    },
  },
  {
    name: 'PostgreSQL restart',
    interrupts: 3,
    async strike({ stateServer }) {
      await stateServer.halt('SIGQUIT');
      await sleep(1000);
      await stateServer.start();
    },
  },
];
