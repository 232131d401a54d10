package dev.tessera.spark.internals;

import java.util.Iterator;
import java.util.List;
import scala.collection.immutable.$colon$colon;
import scala.collection.immutable.Nil$;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/** The few Scala values that Spark asks for, made in ways that 2.12 and 2.13 share. */
final class Scala {
  private Scala() {}

  @SuppressWarnings("unchecked")
  static <T> ClassTag<T> anyTag() {
    return (ClassTag<T>) ClassTag$.MODULE$.AnyRef();
  }

  @SuppressWarnings("unchecked")
  static <T> Seq<T> seq(List<T> items) {
    scala.collection.immutable.List<T> list =
        (scala.collection.immutable.List<T>) (Object) Nil$.MODULE$;
    for (int i = items.size() - 1; i >= 0; i--) list = new $colon$colon<>(items.get(i), list);
    return list;
  }

  static <T> scala.collection.Iterator<T> iterator(Iterator<T> items) {
    return scala.collection.JavaConverters.asScalaIterator(items);
  }

  /** The elements of a collection whose class differs between Scala versions. */
  @SuppressWarnings("unchecked")
  static <T> Iterator<T> elements(Object collection) {
    return javaIterator(((scala.collection.Iterable<T>) collection).iterator());
  }

  static <T> Iterator<T> javaIterator(scala.collection.Iterator<T> items) {
    return scala.collection.JavaConverters.asJavaIterator(items);
  }
}
