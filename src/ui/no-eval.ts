/** Zod would try `new Function`, which the content security policy forbids. This must load before any schema. */
import { config } from 'zod';

config({ jitless: true });
