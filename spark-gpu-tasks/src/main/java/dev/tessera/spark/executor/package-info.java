/**
 * What lives in an executor: its one runtime, its GPUs, and the shards that it caches. Internal.
 */
package dev.tessera.spark.executor;
