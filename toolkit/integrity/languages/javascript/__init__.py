"""JavaScript and TypeScript, with Jest, Vitest, Mocha, node:test, tape, tap and AVA."""
