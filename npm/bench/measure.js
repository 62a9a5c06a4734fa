// Timing, in nanoseconds.

const ROUNDS = 9;
/** These come first and do not count, because the runtime is still compiling. */
const WARM_UP_ROUNDS = 6;
/** Each round runs a contestant for at least this long, in milliseconds. */
const ROUND = 60;

/** Holds each answer, so that the work cannot be optimised away. */
export let kept;

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** The median time of each piece of work. The rounds interleave them, so that a slow spell hits all alike. */
export function race(...works) {
  const counts = works.map((work) => {
    let count = 1;
    while (time(work, count) < ROUND) count *= 2;
    return count;
  });
  const round = () => works.map((work, index) => (time(work, counts[index]) * 1e6) / counts[index]);
  const rounds = Array.from({ length: WARM_UP_ROUNDS + ROUNDS }, round).slice(WARM_UP_ROUNDS);
  return works.map((_, index) => median(rounds.map((times) => times[index])));
}

export function atLeast(name, slow, fast, goal) {
  report(name, slow, fast, `at least ${goal}`, slow / fast >= goal);
}

export function atMost(name, ours, theirs, goal) {
  report(name, ours, theirs, `at most ${goal}`, ours / theirs <= goal);
}

/** Processor time in milliseconds, which other programs disturb less than they do the clock. */
function time(work, count) {
  const start = process.cpuUsage();
  for (let turn = 0; turn < count; turn += 1) kept = work(turn);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

function report(name, above, below, goal, isMet) {
  const show = (time) => (time < 1e6 ? `${(time / 1e3).toFixed(2)} µs` : `${(time / 1e6).toFixed(1)} ms`);
  console.log(`${name} = ${show(above)} / ${show(below)} = ${(above / below).toFixed(2)}  ${goal}: ${isMet ? "met" : "MISSED"}`);
}
