/**
 * Most processes of a test end before optimised code could pay for its compiling, which takes a fifth of their CPU.
 * With this they optimise only code that is very hot. Later releases of Node have no such flag.
 */
export const SHORT_LIVED = process.versions.node.startsWith('20.') ? ['--interrupt-budget=1000000'] : [];
