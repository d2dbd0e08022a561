import '../require-peers.ts';

export { Refused } from '../define-game/define-game.ts';
export { checkRestarts, type RestartsPlay } from './check-restarts.ts';
export { checkResume, type ResumeCheck } from './check-resume.ts';
export { checkOldSaves, checkSchema, recordSaves } from './check-saves.ts';
export { type ContractCase, storeContract } from './contract/store-contract.ts';
export { type Frame, type GameRun, type RunSetup, runGame } from './run-game.ts';
