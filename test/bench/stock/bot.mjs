import { hand, TICKS_PER_SECOND } from './rules.mjs';

export const options = ({ player, random }) => ({
  name: `Bot ${player + 1}`,
  seed: Math.floor(random() * 2 ** 31),
});

/** Decoding every patch would cost the bots more than sending it costs the server. All still receive them. */
export const decodes = ({ room, player }) => room % 10 === 0 && player === 0;

export default function play(room, bot) {
  const held = hand(bot.random);
  let lastSeq = 0;
  bot.every(1000 / TICKS_PER_SECOND, () => {
    const input = held();
    room.send('input', input);
    if (input.seq > lastSeq && decodes(bot))
      bot.untilShown((state) => state.players.get(room.sessionId).seq >= input.seq);
    lastSeq = input.seq;
  });
}
