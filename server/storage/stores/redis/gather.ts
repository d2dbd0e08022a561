/** How long the slowest of several servers is waited for, once the others' answers are enough. */
const STRAGGLER_MS = 300;

/**
 * The answers of those that give one, in the order asked, so that a server which is away holds up nothing. If they
 * are not enough, it rejects as the first call did that failed.
 */
export function gather<T>(
  calls: Promise<T>[],
  { areEnough = (answers: T[]): boolean => answers.length > 0, stragglerMs = STRAGGLER_MS } = {},
): Promise<T[]> {
  if (calls.length <= 1) return Promise.all(calls);
  return new Promise((resolve, reject) => {
    const answers: T[][] = calls.map(() => []);
    const errors: unknown[] = [];
    let timer: NodeJS.Timeout | undefined;
    const finish = () => (timer ? resolve(answers.flat()) : reject(errors[0]));
    const noted = calls.map((call, index) =>
      call.then(
        (answer) => {
          answers[index] = [answer];
          // After a stall of this process the timer fires first, so the answers that came meanwhile get one more pass.
          if (!timer && areEnough(answers.flat()))
            timer = setTimeout(() => setImmediate(finish), stragglerMs);
        },
        (error) => errors.push(error),
      ),
    );
    void Promise.all(noted).then(() => {
      clearTimeout(timer);
      finish();
    });
  });
}
