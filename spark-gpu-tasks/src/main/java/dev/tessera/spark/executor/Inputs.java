package dev.tessera.spark.executor;

import dev.tessera.error.BadInputException;
import dev.tessera.memory.Datum;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A rank's shards of a run's inputs. Each is opened when first needed, since it may be remote. */
public final class Inputs implements AutoCloseable {
  private final IntFunction<Shard> opener;
  private final @Nullable Shard[] shards;

  public Inputs(int count, IntFunction<Shard> opener) {
    this.opener = opener;
    this.shards = new Shard[count];
  }

  public @Nullable Datum get(int input, long key) {
    if (input < 0 || input >= shards.length) {
      throw new BadInputException(
          "The program asks for input %d, but was run with %d.".formatted(input, shards.length));
    }
    Shard shard = shards[input];
    if (shard == null) {
      shard = opener.apply(input);
      shards[input] = shard;
    }
    return shard.kept().get(key);
  }

  @Override
  public void close() {
    for (Shard shard : shards) {
      if (shard != null) shard.close();
    }
  }
}
