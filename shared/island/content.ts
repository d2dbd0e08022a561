// Every number that balances the island is in these tables.
export * from './content/enemies.ts';
export * from './content/obstacles.ts';
export * from './content/players.ts';
export * from './content/resources.ts';
export * from './content/strangers.ts';
export * from './content/structures.ts';
