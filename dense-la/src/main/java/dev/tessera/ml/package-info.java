/** Estimators and models for Spark ML's pipelines. */
package dev.tessera.ml;
