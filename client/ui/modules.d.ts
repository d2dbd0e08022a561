declare module 'game-icon:*' {
  const svg: string;
  export default svg;
}

declare module 'zzfx' {
  export const ZZFX: {
    buildSamples(...parameters: (number | undefined)[]): number[];
    playSamples(channels: number[][], volume?: number, rate?: number, pan?: number): AudioBufferSourceNode;
  };
}
