package dev.tessera.spark;

import dev.tessera.Result;
import dev.tessera.memory.Datum;
import dev.tessera.memory.Replica;
import dev.tessera.memory.Traffic;
import dev.tessera.memory.Values;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The records of a shard's values, with one value pinned in memory at a time. */
final class KeptRecords<T> implements Iterator<T>, AutoCloseable {
  private final Result.Reader<T> reader;
  private final Iterator<Map.Entry<Long, Datum>> values;
  private @Nullable Replica pinned;
  private Iterator<T> records = Collections.emptyIterator();

  KeptRecords(Values kept, Result.Reader<T> reader) {
    this.reader = reader;
    Map<Long, Datum> byKey = new TreeMap<>();
    kept.forEach(byKey::put);
    values = byKey.entrySet().iterator();
  }

  @Override
  public synchronized boolean hasNext() {
    while (!records.hasNext()) {
      unpin();
      if (!values.hasNext()) return false;
      Map.Entry<Long, Datum> value = values.next();
      pinned = value.getValue().pinOnHost(Datum.Intent.READ, Traffic.IGNORED);
      records =
          reader.read(
              value.getKey(), pinned.bytes().asReadOnlyBuffer().order(ByteOrder.nativeOrder()));
    }
    return true;
  }

  @Override
  public synchronized T next() {
    if (!hasNext()) throw new NoSuchElementException();
    return records.next();
  }

  /** Synchronized because PySpark reads on a thread that can outlive the Spark task. */
  @Override
  public synchronized void close() {
    unpin();
    while (values.hasNext()) values.next();
  }

  private void unpin() {
    records = Collections.emptyIterator();
    if (pinned != null) pinned.close();
    pinned = null;
  }
}
