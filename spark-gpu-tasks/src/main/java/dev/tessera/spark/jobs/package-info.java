/** Starts Spark jobs that can be interrupted, and whose errors keep their types. Internal. */
package dev.tessera.spark.jobs;
