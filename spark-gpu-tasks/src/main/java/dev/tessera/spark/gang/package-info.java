/**
 * The gang exchange: one Spark job whose tasks meet at the driver, run all ranks at once, push
 * values to each other, and fill the cache of an RDD whose lineage the stages exchange defines.
 * Internal.
 */
package dev.tessera.spark.gang;
