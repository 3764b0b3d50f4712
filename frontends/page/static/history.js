// A text's edits, to be undone and redone. The browser's own list would forget them at each edit that a script makes.

const JOINS_WITHIN = 1000;

/** The one edit that makes `after` of `before`: at `start`, `taken` gives way to `given`, which ends no sooner than `caret`. */
export function difference(before, after, caret = 0) {
  let [start, tail] = [0, 0];
  const most = Math.min(before.length, after.length);
  while (tail < Math.min(most, after.length - caret) && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  while (start < most - tail && before[start] === after[start]) start++;
  return { start, taken: before.slice(start, before.length - tail), given: after.slice(start, after.length - tail) };
}

export class History {
  done = [];
  undone = [];

  /** Edits of one `kind` that follow each other closely, on one line, are one step. */
  record(edit, kind = "") {
    const last = this.done.at(-1);
    const isNear = last && Math.abs(last.edits.at(-1).start - edit.start) <= 2 && !edit.given.includes("\n");
    if (kind && isNear && last.kind === kind && Date.now() - last.time < JOINS_WITHIN) this.join(edit);
    else this.done.push({ edits: [edit], kind, time: Date.now() });
    this.undone = [];
  }

  /** Makes it part of the last step. */
  join(edit) {
    this.done.at(-1).edits.push(edit);
    this.done.at(-1).time = Date.now();
  }

  /** Each gives the edits to make. */
  undo() {
    const step = this.done.pop();
    if (step) this.undone.push({ ...step, kind: "" });
    return step?.edits.toReversed().map(({ start, taken, given }) => ({ start, taken: given, given: taken })) ?? [];
  }

  redo() {
    const step = this.undone.pop();
    if (step) this.done.push(step);
    return step?.edits ?? [];
  }
}
