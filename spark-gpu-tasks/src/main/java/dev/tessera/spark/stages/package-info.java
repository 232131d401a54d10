/**
 * The stages exchange: a program as ordinary Spark stages, with shuffles for the values that cross
 * ranks. It defines every result's lineage, and so is also how lost shards come back. Internal.
 */
package dev.tessera.spark.stages;
