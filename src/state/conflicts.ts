import { type Change, StateConflict } from './store.ts';

/** The error for a commit whose condition did not hold. */
export function conflictOver(change: Change): StateConflict {
  switch (change.kind) {
    case 'ack':
      return new StateConflict(`An item of the queue ${change.claim.queue} is no longer this process's`);
    case 'hold':
      return new StateConflict(`The lease ${change.lease.name} has been lost`);
    case 'expect':
      return new StateConflict(`"${change.key}" in ${change.space} was changed by someone else`);
    default:
      throw new TypeError(`A change of the kind "${change.kind}" has no condition`);
  }
}
