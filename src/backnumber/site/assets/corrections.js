// A reviewer's corrections, which stay in localStorage until the store has them.
"use strict";

// A row is [date, story_id, article_date, article_id, confirmed].
class Corrections {
  static storageKey = `backnumber verdicts ${location.pathname}`;

  constructor(storedRows) {
    this.storedRows = storedRows;
    // The rows that the store lacks, by day and story.
    this.pending = new Map();
    const storedJson = new Set(storedRows.map((row) => JSON.stringify(row)));
    this.#update(() => {
      for (const [key, rows] of this.pending) {
        if (rows.every((row) => storedJson.has(JSON.stringify(row)))) this.pending.delete(key);
      }
    });
  }

  get({ day, storyId }) {
    return this.pending.get(`${day} ${storyId}`);
  }

  set({ day, storyId }, rows) {
    const key = `${day} ${storyId}`;
    this.#update(() => (rows ? this.pending.set(key, rows) : this.pending.delete(key)));
  }

  // The latest correction wins, so pending rows come last and the file name has a timestamp.
  download() {
    const rows = [...this.storedRows, ...[...this.pending.values()].flat()];
    const timestamp = new Date().toISOString().replace(/[-:]|\..*/g, "");
    downloadCsv(`corrections_${timestamp}.csv`, [
      ["date", "story_id", "article_date", "article_id", "verdict"],
      ...rows.map((row) => [...row.slice(0, 4), row[4] ? "confirmed" : "rejected"]),
    ]);
  }

  // Reads localStorage before `mutate`, as another tab may have written to it.
  #update(mutate) {
    try {
      if (!this.hasStorageError) {
        this.pending = new Map(JSON.parse(localStorage.getItem(Corrections.storageKey)));
      }
    } catch {
      this.hasStorageError = true;
    }
    mutate();
    try {
      localStorage.setItem(Corrections.storageKey, JSON.stringify([...this.pending]));
    } catch {
      this.hasStorageError = true;
    }
  }
}
