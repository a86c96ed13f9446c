package io.kbguard.it.fault;

import io.kbguard.it.fault.Fault.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Draws a history from a seed. Each round damages at most a minority of a whole ensemble, or scales
 * it. It then disturbs the ensemble before that can mend, and ends in a recovery.
 */
final class FaultGenerator {
  private static final int ROUNDS = 2;

  private final Random random;
  private final int volumes;
  private final int founders;
  private final List<Fault> faults = new ArrayList<>();
  private final List<Integer> backedUp = new ArrayList<>();
  private int size;

  FaultGenerator(long seed, int volumes) {
    // Random's first draws are alike for neighbouring seeds.
    random = new Random(new SplittableRandom(seed).nextLong());
    this.volumes = volumes;
    founders = random.nextBoolean() ? 1 : 3;
    size = founders;
    backUp();
    if (size == 1 || random.nextInt(4) == 0) {
      scale(size + 2);
      finishRound(random.nextInt(3) == 0 ? 1 : 0);
    }
    for (int round = 0; round < ROUNDS; round++) {
      if (random.nextBoolean()) {
        backUp();
      }
      damageOrScale();
      finishRound(1 + random.nextInt(2));
    }
  }

  int founders() {
    return founders;
  }

  List<Fault> faults() {
    return List.copyOf(faults);
  }

  private void backUp() {
    List<Integer> pods = pick(Math.min(size, 2));
    add(Kind.BACK_UP, pods, 0);
    pods.stream().filter(pod -> !backedUp.contains(pod)).forEach(backedUp::add);
  }

  private void damageOrScale() {
    int minority = (size - 1) / 2;
    int all = (1 << volumes) - 1;
    int some = 1 + random.nextInt(all);
    List<Integer> copied = backedUp.stream().filter(pod -> pod < size).limit(minority).toList();
    int draw = random.nextInt(10);
    if (minority == 0) {
      scale(3);
    } else if (draw < 4 && !copied.isEmpty()) {
      add(Kind.ROLL_BACK, copied, random.nextBoolean() ? all : some);
    } else if (draw < 7) {
      add(Kind.WIPE, pick(1 + random.nextInt(minority)), some);
    } else if (draw < 9) {
      add(Kind.STRAY, pick(1), 0);
    } else {
      scale(size - 2);
    }
  }

  private void scale(int replicas) {
    size = replicas;
    add(Kind.SCALE, List.of(), replicas);
  }

  private void finishRound(int disturbances) {
    for (int n = 0; n < disturbances; n++) {
      disturb();
      add(Kind.PAUSE, List.of(), 200 + random.nextInt(2500));
    }
    add(Kind.RECOVER, List.of(), 0);
  }

  private void disturb() {
    switch (random.nextInt(size == 1 ? 5 : 7)) {
      case 0 -> add(Kind.CRASH, pick(1 + random.nextInt(size)), 0);
      case 1 -> add(Kind.KILL, pick(1 + random.nextInt(size)), 0);
      case 2 -> add(Kind.FREEZE, pick(1 + random.nextInt(size)), 0);
      case 3 -> add(Kind.RESTART, List.of(), 0);
      case 4 -> add(Kind.RESTART, List.of(), 1);
      case 5 -> add(Kind.SWAP_ADDRESSES, pick(2), 0);
      default -> add(Kind.STALE_NAME, pick(1), 0);
    }
  }

  private List<Integer> pick(int count) {
    List<Integer> pods = new ArrayList<>(IntStream.range(0, size).boxed().toList());
    Collections.shuffle(pods, random);
    return pods.stream().limit(count).sorted().toList();
  }

  private void add(Kind kind, List<Integer> pods, int number) {
    faults.add(new Fault(kind, pods, number));
  }
}
