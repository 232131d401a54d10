// A thread for each small system. The host defines BODIES, the most in a system, and Radau's tables ahead of this text.
// The layout is that of BodyRecords, and the steps are those of Lanes, Substeps and SystemWatch.
enum { VELOCITY = 3, MASS = 6, SIZE, OUTCOME, STEPS, REMAINING, CLOSEST, FIXED_WIDTH = 14, SUBSTEP = 14, MEMORY, ADAPTIVE_WIDTH = 42 };
enum { TERMS = 8, COLLISION = 1, ESCAPE = 2 };

#define FOREVER __longlong_as_double(0x7ff0000000000000LL)

struct Physics {
  double dt, g, softening, collision, escape;
};

struct State {
  double x[3 * BODIES], v[3 * BODIES];
};

struct System {
  int n;
  Physics physics;
  double mass[BODIES];
  State now;

  __device__ double apart(const double* x, int i, int j) const {
    const double dx = x[3 * i] - x[3 * j], dy = x[3 * i + 1] - x[3 * j + 1], dz = x[3 * i + 2] - x[3 * j + 2];
    return dx * dx + dy * dy + dz * dz;
  }

  __device__ double receding(const State& s, int i, int j) const {
    double sum = 0;
    for (int k = 0; k < 3; k++) sum += (s.x[3 * i + k] - s.x[3 * j + k]) * (s.v[3 * i + k] - s.v[3 * j + k]);
    return sum;
  }

  __device__ double nearest(const double* x) const {
    double least = FOREVER;
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < i; j++) least = mass[i] + mass[j] > 0 && !(least <= apart(x, i, j)) ? apart(x, i, j) : least;
    }
    return least;
  }

  __device__ void pull(const double* x, double* a) const {
    for (int i = 0; i < 3 * n; i++) a[i] = 0;
    for (int i = 0; i < n; i++) {
      for (int j = i + 1; j < n; j++) {
        if (mass[i] + mass[j] == 0) continue;
        const double r2 = apart(x, i, j) + physics.softening * physics.softening, strength = physics.g / (r2 * sqrt(r2));
        for (int k = 0; k < 3; k++) {
          a[3 * i + k] += (x[3 * j + k] - x[3 * i + k]) * strength * mass[j];
          a[3 * j + k] -= (x[3 * j + k] - x[3 * i + k]) * strength * mass[i];
        }
      }
    }
  }

  __device__ bool collides(double closest) const {
    return (physics.collision > 0 || physics.softening == 0) && !(closest > physics.collision * physics.collision);
  }

  __device__ bool hasEscape(const double* x) const {
    if (!isfinite(physics.escape)) return false;
    double total = 0, centre[3] = {};
    for (int i = 0; i < n; i++) total += mass[i];
    for (int i = 0; i < 3 * n; i++) centre[i % 3] += mass[i / 3] * x[i] / total;
    for (int i = 0; i < 3 * n; i += 3) {
      const double dx = x[i] - centre[0], dy = x[i + 1] - centre[1], dz = x[i + 2] - centre[2];
      if (dx * dx + dy * dy + dz * dz > physics.escape * physics.escape) return true;
    }
    return false;
  }
};

__device__ void takeFixedSteps(System& s, double* record, int evaluations, double target, int kicks, const double* times) {
  double a[3 * BODIES];
  for (; evaluations > 0 && record[OUTCOME] == 0 && record[STEPS] < target; evaluations -= kicks, record[STEPS]++) {
    double before = 0;
    for (int stage = 0; stage <= kicks; stage++) {
      const double kick = stage < kicks ? times[min(stage, kicks - 1 - stage)] : 0;
      for (int i = 0; i < 3 * s.n; i++) s.now.x[i] += (before + kick) / 2 * s.now.v[i];
      if (stage == kicks) break;
      s.pull(s.now.x, a);
      const double nearest = s.nearest(s.now.x);
      if (!(record[CLOSEST] <= nearest)) record[CLOSEST] = nearest;
      for (int i = 0; i < 3 * s.n; i++) s.now.v[i] += kick * a[i];
      before = kick;
    }
    record[OUTCOME] = s.collides(record[CLOSEST]) ? COLLISION : s.hasEscape(s.now.x) ? ESCAPE : 0;
  }
}

struct Radau {
  System& s;
  double length, lostX[3 * BODIES], lostV[3 * BODIES], gain[3 * BODIES], terms[3 * BODIES][TERMS];

  __device__ double weighted(int i, const double* weights, int first) const {
    double sum = 0;
    for (int k = TERMS - 1; k >= first; k--) sum += weights[k] * terms[i][k];
    return sum;
  }

  // Sweeps until the terms have settled. Returns the strongest acceleration.
  __device__ double settle(int& evaluations) {
    double x[3 * BODIES], a[3 * BODIES], before = 0;
    for (int i = 0; i < 3 * s.n; i++) terms[i][0] = 0, gain[i] = weighted(i, VELOCITIES[TERMS], 1);
    for (int sweep = 1;; sweep++) {
      for (int node = sweep > 1; node < TERMS; node++, evaluations--) {
        for (int i = 0; i < 3 * s.n; i++) {
          x[i] = s.now.x[i] + (lostX[i] + length * (NODES[node] * s.now.v[i] + length * weighted(i, POSITIONS[node], 0)));
        }
        s.pull(x, a);
        const double scale = 1 / VALUES[node][node];
        for (int i = 0; i < 3 * s.n; i++) {
          for (int k = 0; k < node; k++) a[i] -= VALUES[node][k] * terms[i][k];
          terms[i][node] = a[i] * scale;
        }
      }
      double change = 0, strongest = 0;
      for (int i = 0; i < 3 * s.n; i++) {
        const double gained = weighted(i, VELOCITIES[TERMS], 1);
        change = fmax(change, fabs(gained - gain[i]));
        strongest = fmax(strongest, fabs(terms[i][0]));
        gain[i] = gained;
      }
      if (sweep == 1 ? change <= SETTLED * strongest
                     : !(change < before) || change * change <= SETTLED * strongest * before || sweep == 12) return strongest;
      before = change;
    }
  }

  __device__ double timescale(double strongest) const {
    double least = FOREVER;
    for (int body = 0; body < s.n; body++) {
      double size[4] = {};
      for (int order = 0; order < 4; order++) {
        for (int i = 3 * body; i < 3 * body + 3; i++) size[order] += weighted(i, ABOUT_END[order], 0) * weighted(i, ABOUT_END[order], 0);
        size[order] = sqrt(size[order]);
      }
      const double curving = 6 * size[1] * size[3] + 4 * size[2] * size[2];
      if (size[0] + size[1] <= 1e-10 * strongest || curving == 0) continue;
      const double own = sqrt((2 * size[0] * size[2] + size[1] * size[1]) / curving);
      least = own >= 0 ? fmin(least, own) : 0;
    }
    return least;
  }

  __device__ static void add(double& sum, double& lost, double addend) {
    const double wanted = addend + lost, before = sum;
    sum += wanted;
    lost = wanted - (sum - before);
  }

  __device__ void interpolate(double share, const State& start, State& into) const {
    double once[TERMS] = {}, twice[TERMS] = {}, power = share;
    for (int m = 0; m < TERMS; m++, power *= share) {
      for (int k = m; k < TERMS; k++) {
        once[k] += ABOUT_START[m][k] * power / (m + 1);
        twice[k] += ABOUT_START[m][k] * power * share / ((m + 1) * (m + 2));
      }
    }
    for (int i = 0; i < 3 * s.n; i++) {
      into.x[i] = start.x[i] + length * (share * start.v[i] + length * weighted(i, twice, 0));
      into.v[i] = start.v[i] + length * weighted(i, once, 0);
    }
  }

  __device__ double turn(int i, int j, const State& start, State& between) const {
    double shares[] = {0, 1}, rates[] = {s.receding(start, i, j), s.receding(s.now, i, j)}, share = 0;
    for (int step = 0; step < 4; step++) {
      share = shares[0] + (shares[1] - shares[0]) * rates[0] / (rates[0] - rates[1]);
      interpolate(share, start, between);
      const double rate = s.receding(between, i, j);
      const int side = rate * rates[0] > 0 ? 0 : 1;
      shares[side] = share;
      rates[side] = rate;
    }
    return share;
  }

  // Returns the share of the substep that was taken before the system ended.
  __device__ double finish(double* record) {
    const State start = s.now;
    State between;
    for (int i = 0; i < 3 * s.n; i++) {
      add(s.now.x[i], lostX[i], length * start.v[i]);
      add(s.now.x[i], lostX[i], length * (lostV[i] + length * weighted(i, POSITIONS[TERMS], 0)));
      add(s.now.v[i], lostV[i], length * terms[i][0]);
      add(s.now.v[i], lostV[i], length * gain[i]);
    }
    double closest = record[CLOSEST], ended = 2;
    for (int i = 0; i < s.n; i++) {
      for (int j = 0; j < i; j++) {
        if (s.mass[i] + s.mass[j] == 0) continue;
        const bool turns = length * s.receding(start, i, j) < 0 && length * s.receding(s.now, i, j) > 0;
        const double share = turns ? turn(i, j, start, between) : 1, least = s.apart(turns ? between.x : s.now.x, i, j);
        closest = fmin(closest, least);
        if (least < s.physics.collision * s.physics.collision) ended = fmin(ended, share);
      }
    }
    if (ended > 1 && !s.hasEscape(s.now.x)) {
      record[CLOSEST] = closest;
      return 1;
    }
    double high = ended = fmin(ended, 1.0);
    for (int halving = 1; halving <= 44; halving++) {
      const double share = high - ldexp(ended, -halving);
      interpolate(share, start, between);
      if (s.collides(s.nearest(between.x)) || s.hasEscape(between.x)) high = share;
    }
    interpolate(high, start, s.now);
    record[OUTCOME] = s.collides(s.nearest(s.now.x)) ? COLLISION : ESCAPE;
    record[CLOSEST] = fmin(record[CLOSEST], s.nearest(s.now.x));
    return high;
  }

  __device__ void prepare(bool accepted, double ratio) {
    for (int i = 0; i < 3 * s.n; i++) {
      double powers[TERMS], scale = ratio;
      for (int m = 1; m < TERMS; m++, scale *= ratio) {
        powers[m] = ratio == 0 ? 0 : scale * weighted(i, accepted ? ABOUT_END[m] : ABOUT_START[m], m);
      }
      for (int m = TERMS - 1; m > 0; m--) terms[i][m] = powers[m] - weighted(i, ABOUT_START[m], m + 1);
    }
  }
};

__device__ void takeAdaptiveSteps(System& s, double* record, int evaluations, double target) {
  const double dt = s.physics.dt;
  Radau radau = {s, record[SUBSTEP] == 0 ? dt : record[SUBSTEP]};
  for (int i = 0; i < 3 * s.n; i++) {
    const double* memory = record + ADAPTIVE_WIDTH * (i / 3) + MEMORY + (TERMS + 1) * (i % 3);
    radau.lostX[i] = memory[0];
    radau.lostV[i] = memory[1];
    for (int k = 1; k < TERMS; k++) radau.terms[i][k] = memory[1 + k];
  }
  double remaining = record[REMAINING] == 0 ? dt : record[REMAINING];
  while (evaluations > 0 && record[OUTCOME] == 0 && record[STEPS] < target) {
    const double growth = fmin(SHARE * radau.timescale(radau.settle(evaluations)), 4.0), before = radau.length;
    const bool accepted = growth >= 0.5, lost = growth < 1.0 / 16;
    if (accepted) remaining -= before * radau.finish(record);
    if (remaining == 0) record[STEPS]++, remaining = dt;
    radau.length = remaining - (remaining - remaining / ceil(remaining / (before * fmax(growth, 1.0 / 16))));
    radau.prepare(accepted, lost ? 0 : radau.length / before);
    if (record[OUTCOME] == 0 && fabs(radau.length) < ldexp(fabs(dt), -52)) record[OUTCOME] = COLLISION;
  }
  record[SUBSTEP] = radau.length;
  record[REMAINING] = remaining == dt ? 0 : remaining;
  for (int i = 0; i < 3 * s.n; i++) {
    double* memory = record + ADAPTIVE_WIDTH * (i / 3) + MEMORY + (TERMS + 1) * (i % 3);
    memory[0] = radau.lostX[i];
    memory[1] = radau.lostV[i];
    for (int k = 1; k < TERMS; k++) memory[1 + k] = radau.terms[i][k];
  }
}

// Works for about so many force evaluations, and sets `more` if a system has yet to reach the target step. With no
// kicks, steps are adaptive. The later kicks mirror the first four.
extern "C" __global__ void orbit_systems(double* records, double* more, const int* firsts, int systems, int evaluations, double target,
                                         double dt, double g, double softening, double collision, double escape, int kicks,
                                         double kick0, double kick1, double kick2, double kick3) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= systems) return;
  double* const record = records + firsts[index];
  if (record[OUTCOME] != 0 || record[STEPS] >= target) return;
  const int width = kicks > 0 ? FIXED_WIDTH : ADAPTIVE_WIDTH;
  System s = {(int)record[SIZE], {dt, g, softening, collision, escape}};
  for (int i = 0; i < 3 * s.n; i++) {
    s.mass[i / 3] = record[width * (i / 3) + MASS];
    s.now.x[i] = record[width * (i / 3) + i % 3];
    s.now.v[i] = record[width * (i / 3) + VELOCITY + i % 3];
  }
  const double times[] = {kick0, kick1, kick2, kick3};
  if (kicks > 0) {
    takeFixedSteps(s, record, evaluations, target, kicks, times);
  } else {
    takeAdaptiveSteps(s, record, evaluations, target);
  }
  for (int i = 0; i < 3 * s.n; i++) {
    record[width * (i / 3) + i % 3] = s.now.x[i];
    record[width * (i / 3) + VELOCITY + i % 3] = s.now.v[i];
  }
  if (record[OUTCOME] == 0 && record[STEPS] < target) *more = 1;
}
