import { listenerContract } from './listener-contract.ts';
import { operationsContract } from './operations-contract.ts';
import { localSite } from './site.ts';

operationsContract(localSite);
listenerContract(localSite);
