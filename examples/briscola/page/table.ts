import type { Spectating } from 'tidekeep/client';
import { pointsOf } from '../cards.ts';
import { reseatComputer, seatComputer } from './computer.ts';
import { find, keepChildren, make, report, showTrouble } from './dom.ts';
import { cardBack, cardFace, shortName, signOf } from './faces.ts';
import { type Match, player, ratingOf } from './player.ts';
import { runTimer } from './timer.ts';

type Visit = Match | Spectating<Match>;

const RATING_POLL_MS = 500;

const isPlaying = (visit: Visit): visit is Match => visit.character !== undefined;

function nameOf({ view, character }: Visit, id: string): string {
  return id === character ? 'You' : (view.players.get(id)?.name ?? '');
}

function headlineOf(visit: Visit): string {
  const { phase, turn, winner, players } = visit.view;
  if (phase === 'waiting') return 'Waiting for an opponent…';
  if (phase === 'playing') return turn === visit.character ? 'Your turn' : `${nameOf(visit, turn)} to play`;
  if (!winner) return 'A draw, at 60 each';
  const score = [...players.values()].map(({ points }) => points).sort((a, b) => b - a);
  const wins = winner === visit.character ? 'You win' : `${nameOf(visit, winner)} wins`;
  return visit.view.forfeit ? `${wins} by forfeit` : `${wins}, ${score.join(' to ')}`;
}

function lastTrickOf(visit: Visit): string {
  const cards = [...visit.view.lastTrick];
  if (cards.length === 0) return '';
  const points = cards.reduce((sum, card) => sum + pointsOf(card), 0);
  return `${nameOf(visit, visit.view.lastTaker)} took ${cards.map(shortName).join(' and ')} for ${points}`;
}

function drawSeat(visit: Visit, side: '#near' | '#far', id: string | undefined): void {
  const { players, turn, phase, trump } = visit.view;
  const seated = id === undefined ? undefined : players.get(id);
  const isTurn = phase === 'playing' && turn === id;
  find(side).classList.toggle('to-play', isTurn);
  find(`${side} .plate`).replaceChildren(
    make('bdi', {}, seated?.name ?? 'Empty seat'),
    make('span', { className: 'quiet' }, seated?.away && phase !== 'over' ? 'away' : ''),
    make('b', { title: 'Points' }, seated ? String(seated.points) : ''),
  );
  const hand = find(`${side} .hand`);
  if (!isPlaying(visit) || id !== visit.character) {
    keepChildren(
      hand,
      Array.from({ length: seated?.cards ?? 0 }, (_, at) => String(at)),
      cardBack,
    );
    return;
  }
  keepChildren(hand, [...visit.mine.hand], (card) => {
    const button = cardFace(card, 'button');
    button.classList.toggle('trump', card[1] === trump[1]);
    button.onclick = () => visit.request('play', { card }).then(() => showTrouble(), report);
    return button;
  });
  for (const button of hand.querySelectorAll('button'))
    button.disabled = !isTurn || visit.link !== 'connected';
}

function drawMiddle({ view: { deck, trump, table, lastTrick } }: Visit): void {
  const stock = find('#stock');
  keepChildren(stock, deck > 0 ? [trump, 'deck'] : [], (key) =>
    key === 'deck' ? cardBack() : cardFace(key),
  );
  stock.dataset.note = trump ? `${signOf(trump)} trumps${deck > 0 ? ` · ${deck}` : ''}` : '';
  keepChildren(find('#trick'), table ? [table] : [...lastTrick], (card) => cardFace(card));
  find('#trick').classList.toggle('taken', !table);
}

function draw(visit: Visit, note: string): void {
  const { view, status, character } = visit;
  const ids = [...view.players.keys()];
  const near = character ?? ids[0];
  drawSeat(visit, '#near', near);
  drawSeat(
    visit,
    '#far',
    ids.find((id) => id !== near),
  );
  drawMiddle(visit);
  find('#headline').textContent = headlineOf(visit);
  find('#detail').textContent = note || lastTrickOf(visit);
  find('#audience').textContent = status.spectators ? `${status.spectators} watching` : '';
  find('#resign').hidden = !character || view.phase !== 'playing';
  find('#computer').hidden = !character || view.phase !== 'waiting';
  find('#again').hidden = !character || view.phase !== 'over';
}

/** A rating is changed by an effect, a moment after the match is over. This reports the change once it shows. */
async function followRating(match: Match, tell: (note: string) => void): Promise<void> {
  const { playerId } = await player.me();
  const before = await ratingOf(playerId);
  while (match.link !== 'closed') {
    await new Promise((resolve) => setTimeout(resolve, RATING_POLL_MS));
    const now = match.view.phase === 'over' ? await ratingOf(playerId).catch(() => before) : before;
    if (now.games === before.games) continue;
    const change = Math.round(now.rating) - Math.round(before.rating);
    return tell(
      `Your rating is now ${Math.round(now.rating)} (${change < 0 ? '−' : '+'}${Math.abs(change)})`,
    );
  }
}

/** Shows a match until the function that it returns is called. */
export function openTable(visit: Visit): () => void {
  let note = { text: '', moves: -1 };
  let computer: Promise<Match | undefined> | undefined;
  const redraw = () => draw(visit, note.moves === visit.view.moves ? note.text : '');
  function tell(text: string): void {
    if (visit.link === 'closed') return;
    note = { text, moves: visit.view.moves };
    redraw();
  }

  for (const hand of document.querySelectorAll('.hand')) hand.replaceChildren();
  for (const name of ['view', 'status', 'rejoined'] as const) visit.on(name, redraw);
  visit.on('link', (link) => {
    showTrouble(link === 'rejoining' ? 'Reconnecting…' : visit.closedBy?.message);
    redraw();
  });
  visit.on('events', (events) => {
    for (const event of events)
      if (event.type === 'timeout') tell(`${nameOf(visit, event.player)} ran out of time`);
  });
  if (isPlaying(visit)) {
    const orReport = (error: Error) => void report(error);
    computer = reseatComputer(visit.worldId).catch(orReport);
    find('#computer').onclick = () => {
      computer = Promise.resolve(computer).then(
        (seated) => seated ?? seatComputer(visit.worldId).catch(orReport),
      );
    };
    find('#resign').onclick = () => confirm('Resign this match?') && visit.request('resign').catch(report);
    // The match can be played without its ratings.
    if (visit.view.phase !== 'over') followRating(visit, tell).catch(() => {});
  }
  redraw();
  const stopTimer = runTimer(visit);
  return () => {
    stopTimer();
    visit.leave();
    computer?.then((match) => match?.leave());
  };
}
