import * as z from 'zod';

// The page's policy forbids eval. This must run before any schema is made.
z.config({ jitless: true });
