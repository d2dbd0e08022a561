// Two bots play for a minute of game time. On every tick the world is saved and loaded, and must go on the same.
import { checkResume, runGame } from 'tidekeep/testing';
import { game } from './game.ts';

const run = runGame(game);
run.addBot('p1');
run.addBot('p2');
console.log(`${checkResume(run, { ticks: 1200 })} saves resumed exactly`);
