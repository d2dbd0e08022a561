const MOODS = 'Brave Jolly Salty Sunny Swift Lucky Merry Bold Clever Sandy Breezy Plucky'.split(' ');
const CREATURES = 'Otter Puffin Turtle Seal Pelican Dolphin Walrus Heron Narwhal Gull Marlin Tern'.split(' ');

const pick = (words: string[]) => words[Math.floor(Math.random() * words.length)];

export const randomName = () => `${pick(MOODS)} ${pick(CREATURES)}`;
