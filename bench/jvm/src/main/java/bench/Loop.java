package bench;

import java.util.function.IntToLongFunction;

/** Makes calls. Each contender gets a copy of this class, so that its call can be inlined. */
public final class Loop implements IntToLongFunction {
  private final IntToLongFunction call;

  public Loop(IntToLongFunction call) {
    this.call = call;
  }

  @Override
  public long applyAsLong(int calls) {
    long sum = 0;
    for (int index = 0; index < calls; index++) {
      sum += call.applyAsLong(index);
    }
    return sum;
  }
}
