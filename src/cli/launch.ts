#!/usr/bin/env node
// What has to happen before the rest of Hinny is loaded.
import { useCodeCache } from './code-cache.ts';
import { pauseOptimiser } from './optimiser.ts';

const command = process.argv[2] ?? '';
if (command === 'run') pauseOptimiser();
useCodeCache(import.meta.dirname, command);
void import('./main.ts').then(({ main }) => main());
