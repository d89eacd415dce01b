#!/usr/bin/env node
// What has to happen before the rest of Hinny is loaded.
import { useCodeCache } from './code-cache.ts';
import { tuneEngineForLoading } from './tune-engine.ts';

const command = process.argv[2] ?? '';
if (command === 'run') tuneEngineForLoading();
useCodeCache(import.meta.dirname, command);
void import('./main.ts').then(({ main }) => main());
