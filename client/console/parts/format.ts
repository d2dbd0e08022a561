export const numberOf = (value: number, digits = 0): string =>
  value.toLocaleString([], { minimumFractionDigits: digits, maximumFractionDigits: digits });

export function sizeOf(bytes: number): string {
  if (bytes >= 1e9) return `${numberOf(bytes / 1e9, 1)} GB`;
  return bytes >= 1e6 ? `${numberOf(bytes / 1e6, 1)} MB` : `${numberOf(bytes / 1e3, 1)} kB`;
}

export const clockOf = (atMs: number): string => new Date(atMs).toLocaleTimeString([], { hourCycle: 'h23' });

export const timeOf = (atMs: number): string =>
  `${new Date(atMs).toLocaleDateString([], { dateStyle: 'medium' })} ${clockOf(atMs)}`;
