// Prints the island's balance table: npm run balance [-- SEEDS [BOT,BOT]]
import { difficulties } from '../../shared/island/content.ts';
import { playCampaign, styles } from '../support/island-campaign.ts';

const seeds = Array.from({ length: Number(process.argv[2] ?? 20) }, (_, index) => index + 1);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function cell(setup) {
  const games = seeds.map((seed) => playCampaign({ ...setup, seed }));
  const won = games.filter(({ outcome }) => outcome === 'won');
  const nights = games.filter(({ outcome }) => outcome === 'lost').map(({ night }) => night);
  const range = [...new Set([Math.min(...nights), Math.max(...nights)])].join('-');
  const wins = won.length > 0 ? `won ${won.length} (${median(won.map(({ lowest }) => lowest))})` : 'won 0';
  return nights.length > 0 ? `${wins}, lost ${nights.length} to wave ${range}` : wins;
}

console.log(`| Bot | Players | ${difficulties.join(' | ')} |\n|---|---|---|---|---|`);
for (const style of process.argv[3]?.split(',') ?? Object.keys(styles)) {
  for (const players of [1, 4]) {
    const cells = difficulties.map((difficulty) => cell({ style, difficulty, players }));
    console.log(`| ${style} | ${players} | ${cells.join(' | ')} |`);
  }
}
console.log("\nIn brackets: the median, over the games won, of the crystal's lowest health.");
