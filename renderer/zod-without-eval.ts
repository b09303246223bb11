import { z } from 'zod'

// The page's CSP forbids eval, which zod tries as soon as a schema is defined. Import this first.
z.config({ jitless: true })
