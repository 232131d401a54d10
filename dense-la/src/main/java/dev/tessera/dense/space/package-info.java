/** Orders and groups points by where they lie. */
package dev.tessera.dense.space;
