/** The {@code spark.tessera.*} settings, declared and checked in one place. Internal. */
package dev.tessera.settings;
