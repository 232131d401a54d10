/** DataFrames and RDDs as the input and output of task programs. Public API. */
package dev.tessera.table;
