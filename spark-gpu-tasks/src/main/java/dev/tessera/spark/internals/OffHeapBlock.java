package dev.tessera.spark.internals;

import org.apache.spark.util.KnownSizeEstimation;

/**
 * A cached value whose bulk lies outside the heap. Spark would otherwise size it by walking all
 * that it refers to, which is the whole runtime. Spark closes it when it leaves the cache.
 */
public interface OffHeapBlock extends KnownSizeEstimation, AutoCloseable {
  @Override
  void close();
}
