package dev.tessera.spark.gang;

import dev.tessera.settings.Setting;
import dev.tessera.settings.Settings;
import dev.tessera.spark.gang.Protocol.End;
import dev.tessera.spark.gang.Protocol.Question;
import dev.tessera.spark.internals.DriverLine;
import dev.tessera.spark.internals.RankRdd;
import dev.tessera.spark.jobs.Jobs;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.jspecify.annotations.Nullable;

/**
 * An application's meeting place. It holds one gang at a time, so that two never split the slots.
 */
public final class Rendezvous extends SparkListener {
  private final SparkContext context;
  private final ReentrantLock turn = new ReentrantLock(true);
  private volatile @Nullable Meeting current;

  private Rendezvous(SparkContext context) {
    this.context = context;
  }

  /** Once per application. */
  public static Rendezvous open(SparkContext context) {
    Rendezvous rendezvous = new Rendezvous(context);
    DriverLine.serve(context, (question, reply) -> rendezvous.answer((Question) question, reply));
    context.addSparkListener(rendezvous);
    return rendezvous;
  }

  /**
   * Has Spark start up to this many executors, by giving it tasks for them. Returns how many came.
   */
  public int muster(int executors, int slotsEach, Settings settings) {
    Meeting.Wish wish =
        new Meeting.Wish(
            executors * slotsEach, executors, Set.of(), settings.get(Setting.GANG_WAIT));
    Meeting meeting = new Meeting(wish, came -> List.of(), System::nanoTime);
    hold(meeting, new GangTask(meeting.id(), settings, null), wish.tasks(), List.of());
    return meeting.executorsMet();
  }

  @Override
  public void onExecutorRemoved(SparkListenerExecutorRemoved removed) {
    Meeting meeting = current;
    if (meeting != null) meeting.executorLost(removed.executorId());
  }

  /** Runs a gang's job, and returns what its tasks report. */
  List<RankOutcome> hold(Meeting meeting, GangTask task, int tasks, List<String> places) {
    try {
      turn.lockInterruptibly();
    } catch (InterruptedException e) {
      throw Jobs.interrupted();
    }
    try {
      current = meeting;
      RankRdd<RankOutcome> job =
          new RankRdd<RankOutcome>(context, tasks).define(List.of(), task).placeAt(places);
      return Jobs.collect(job.asJava(), meeting::checkPatience);
    } finally {
      meeting.end(false);
      current = null;
      turn.unlock();
    }
  }

  private void answer(Question question, Consumer<Serializable> reply) {
    Meeting meeting = current;
    if (meeting != null && meeting.id().equals(question.gang())) {
      meeting.answer(question, reply);
    } else {
      reply.accept(new End(false));
    }
  }
}
