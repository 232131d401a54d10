/**
 * The only package that touches Spark's private API, with the reason beside each use. No Scala
 * collection appears in a signature that is called, so that one build links on Scala 2.12 and 2.13.
 */
package dev.tessera.spark.internals;
