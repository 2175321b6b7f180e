// Seeded choices, so that whatever a hunt finds can be found again.

export class Random {
  #state;

  constructor(seed) {
    this.#state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  }

  /** A whole number from 0 up to `bound`, which it never is. */
  below(bound) {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return Math.floor(((Math.imul(this.#state, 0x2c1b3c6d) >>> 0) / 2 ** 32) * bound);
  }

  chance(percent) {
    return this.below(100) < percent;
  }

  /** One of a list, or one of the words of a string. */
  pick(choices) {
    const list = typeof choices === 'string' ? choices.split(' ') : choices;
    return list[this.below(list.length)];
  }

  /** Between `least` and `most` results of `make`. */
  several(least, most, make) {
    return Array.from({ length: least + this.below(most - least + 1) }, (_, index) => make(index));
  }
}
