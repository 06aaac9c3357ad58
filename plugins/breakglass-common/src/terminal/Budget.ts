/** A token bucket that input fills, so that what is spent stays in proportion to the input. */
export class Budget {
  private balance: number;

  constructor(
    private readonly perCharacter: number,
    private readonly reserve: number,
  ) {
    this.balance = reserve;
  }

  get left(): number {
    return Math.max(this.balance, 0);
  }

  earn(characters: number): void {
    this.balance = Math.min(
      this.balance + characters * this.perCharacter,
      this.reserve,
    );
  }

  /** What is not there is owed. So work may begin while anything is left, and none is too large ever to be done. */
  spend(cost: number): void {
    this.balance -= cost;
  }
}
