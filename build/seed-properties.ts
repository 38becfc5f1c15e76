import fc from 'fast-check';

fc.configureGlobal({ seed: 33418, numRuns: 200 });
