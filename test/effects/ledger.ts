/** What the outside world saw done and undone, in a program whose steps have undos. */
export class Ledger {
  private readonly notes: Record<string, string>[] = [];

  note(taskId, step, action, key) {
    this.notes.push({ taskId, step, action, key });
  }

  /** A task that completed keeps its effects. Any other has each of them undone, afterwards and under its key. */
  faultsOf({ id, state, undo }) {
    const notes = this.notes.filter(({ taskId }) => taskId === id);
    const wanted = state === 'completed' ? 'done' : 'undone';
    const last = new Map(notes.map((note) => [note.step, note]));
    return [
      ...(undo === 'failed' ? ['An undo was given up on'] : []),
      ...notes
        .filter(({ step, key }) => last.get(step).action !== wanted || last.get(step).key !== key)
        .map(({ step }) => `${step} is not ${wanted} under its key, in a task that is ${state}`),
    ];
  }
}
